"""The Xtensa twin of sc_ghash_multiply_64. ghash.c explains the steps."""

from aes_xtensa import FRAME_BYTES, SAVED, Allocator, Block, function

MASKS = ["mask0", "mask1", "mask2"]


def multiply_16(block: Block, a: str, b: str) -> str:
    """mul16u ignores its operands' high halves, so factors and products share their masks."""
    a_parts, b_parts = ([block.mask(factor, mask) for mask in MASKS] for factor in (a, b))
    product = ""
    for position, mask in enumerate(MASKS):
        total = ""
        for i, a_part in enumerate(a_parts):
            term = block.add("mul16u {0}, {1}, {2}", a_part, b_parts[(position - i) % 3])
            total = block.xor(total, term) if total else term
        total = block.mask(total, mask)
        product = block.xor(product, total) if product else total
    return product


def high_half(block: Block, word: str) -> str:
    return block.add("extui {0}, {1}, 16, 16", word)


def multiply_32(block: Block, a: str, b: str) -> tuple[str, str]:
    low = multiply_16(block, a, b)
    a_high, b_high = high_half(block, a), high_half(block, b)
    a_sum, b_sum = block.xor(a, a_high), block.xor(b, b_high)
    high = multiply_16(block, a_high, b_high)
    middle = block.xor(multiply_16(block, a_sum, b_sum), low, high)
    return block.xor(high, high_half(block, middle)), block.xor(low, block.shift(middle, 16))


def multiply_64() -> list[str]:
    """Takes the product's address in a2, the factors' in a3 and a4, and the first mask in a5."""
    block = Block()

    def store(index: int, word: str) -> None:
        block.add(f"s32i {{1}}, {{2}}, {4 * index}", word, "product")

    a0, a1, b0, b1 = (block.load(factor, index) for factor in "ab" for index in range(2))
    top, upper = multiply_32(block, a0, b0)
    store(0, top)
    a_sum, b_sum = block.xor(a0, a1), block.xor(b0, b1)
    lower, bottom = multiply_32(block, a1, b1)
    store(3, bottom)
    inner = block.xor(upper, lower)
    upper, lower = block.xor(inner, top), block.xor(inner, bottom)
    middle = multiply_32(block, a_sum, b_sum)
    store(1, block.xor(upper, middle[0]))
    store(2, block.xor(lower, middle[1]))

    inputs = {name: f"a{n}" for n, name in enumerate(["product", "a", "b", *MASKS], start=2)}
    allocator = Allocator(inputs, range(4 * len(SAVED), FRAME_BYTES, 4))
    allocator.run(block, [])
    return function("sc_ghash_multiply_64", ["slli a6, a5, 1", "slli a7, a5, 2", *allocator.lines])
