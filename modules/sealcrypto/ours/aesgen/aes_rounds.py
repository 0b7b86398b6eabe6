"""The Xtensa twins of sc_aes_encrypt_planes and sc_aes_sub_word.

The planes stay in registers from the first round to the last. aes_rounds.c explains the steps.
"""

from pathlib import Path

from aes_xtensa import FRAME_BYTES, REGISTERS, Allocator, Block, Step, function

# The frame, in bytes from a1. Both functions share it, because they share the S-box.
STATE, KEY, LAST_KEY, LOW_SIX, LOW_FOUR, ODD_ROWS = range(20, 44, 4)
SPILLS = range(44, FRAME_BYTES, 4)
KEY_BYTES = 32

PLANES = [f"x{7 - bit}" for bit in range(8)]  # the circuit numbers bits from the top
SBOX_INPUTS = REGISTERS[-8:]


def assemble(block: Block, inputs: list[str], outputs: list[str], targets: list[str]) -> list[str]:
    """The code of a block that finds PLANES in `inputs` and leaves `outputs` in `targets`."""
    allocator = Allocator(dict(zip(PLANES, inputs, strict=False)), SPILLS)
    allocator.run(block, outputs, targets)
    return allocator.lines


def sub_bytes() -> tuple[list[str], list[str]]:
    """The code, and the registers where it leaves the planes."""
    block = Block()
    for line in Path(__file__).with_name("sbox.txt").read_text().splitlines():
        for gate in filter(None, line.partition("#")[0].split(";")):
            result, _, left, operator, right = gate.split()
            name = {"^": "xor", "&": "and"}[operator]
            block.steps.append(Step(result, name + " {0}, {1}, {2}", (left, right)))
    ones = block.add("movi {0}, -1")
    outputs = [f"s{7 - bit}" for bit in range(8)]
    outputs = [block.xor(s, ones) if 0x63 >> bit & 1 else s for bit, s in enumerate(outputs)]
    allocator = Allocator(dict(zip(PLANES, SBOX_INPUTS, strict=True)), SPILLS)
    return allocator.lines, allocator.run(block, outputs)


def one_row_down(block: Block, plane: str) -> str:
    return block.add("src {0}, {1}, {1}", plane)  # SAR is 8 throughout


def rotate_bytes(block: Block, plane: str, count: int, low_mask: str) -> str:
    """Rotates each byte to the right. The mask has the low 8 - `count` bits of each."""
    wrapped = block.shift(plane, 8 - count)
    return block.xor(wrapped, block.mask(block.xor(wrapped, block.shift(plane, -count)), low_mask))


def mix_and_add_key(inputs: list[str], *, diagonal: bool) -> list[str]:
    block = Block()
    key = block.load_frame(KEY)
    masks = [block.load_frame(LOW_SIX), block.load_frame(LOW_FOUR)] if diagonal else []
    mixed: list[str] = []
    pairs: list[str] = []
    for bit, plane in enumerate(PLANES):
        below = one_row_down(block, plane)
        if diagonal:
            below = rotate_bytes(block, below, 2, masks[0])
        pair = block.xor(plane, below)
        total = block.xor(below, *pairs[-1:], block.load(key, bit))
        far = one_row_down(block, one_row_down(block, pair))
        if diagonal:
            far = rotate_bytes(block, far, 4, masks[1])
        mixed.append(block.xor(total, far))
        pairs.append(pair)
    mixed = [block.xor(m, pairs[7]) if 0x1B >> bit & 1 else m for bit, m in enumerate(mixed)]
    return assemble(block, inputs, mixed, SBOX_INPUTS)


def shift_rows_twice(registers: list[str]) -> list[str]:
    block = Block()
    mask = block.load_frame(ODD_ROWS)
    shifted = []
    for plane in PLANES:
        difference = block.mask(block.xor(block.shift(plane, -4), plane), mask)
        shifted.append(block.xor(plane, block.xor(difference, block.shift(difference, 4))))
    return assemble(block, registers, shifted, registers)


def load_and_add_key() -> list[str]:
    block = Block()
    state, key = block.load_frame(STATE), block.load_frame(KEY)
    planes = [block.xor(block.load(state, bit), block.load(key, bit)) for bit in range(8)]
    return assemble(block, [], planes, SBOX_INPUTS)


def add_key_and_store(inputs: list[str]) -> list[str]:
    block = Block()
    state, key = block.load_frame(STATE), block.load_frame(KEY)
    for bit, plane in enumerate(PLANES):
        block.add(f"s32i {{1}}, {{2}}, {4 * bit}", block.xor(plane, block.load(key, bit)), state)
    return assemble(block, inputs, [], [])


def repeated(register: str, half: int, spare: str) -> list[str]:
    """Sets both halves of a register, without the literal pool that top-level assembly lacks."""
    return [
        f"movi {register}, {half >> 8}",
        f"slli {register}, {register}, 8",
        f"addi {register}, {register}, {half & 0x7F}",
        f"slli {spare}, {register}, 16",
        f"or {register}, {register}, {spare}",
    ]


def encrypt_planes(substituted: list[str]) -> list[str]:
    """Takes the planes in a2, the first round key in a3 and the last in a4."""
    key, last = [register for register in REGISTERS if register not in substituted][:2]
    next_round = [
        "call0 .Laes_sub_bytes",
        f"l32i {key}, a1, {KEY}",
        f"addi {key}, {key}, {KEY_BYTES}",
        f"s32i {key}, a1, {KEY}",
    ]
    body = [f"s32i a2, a1, {STATE}", f"s32i a3, a1, {KEY}", f"s32i a4, a1, {LAST_KEY}", "ssai 8"]
    for offset, half in [(LOW_SIX, 0x3F3F), (LOW_FOUR, 0x0F0F), (ODD_ROWS, 0x0F00)]:
        body += [*repeated("a2", half, "a3"), f"s32i a2, a1, {offset}"]
    return [
        *body,
        *load_and_add_key(),
        ".Laes_two_rounds:",
        *next_round,
        *mix_and_add_key(substituted, diagonal=True),
        *next_round,
        *shift_rows_twice(substituted),
        f"l32i {key}, a1, {KEY}",
        f"l32i {last}, a1, {LAST_KEY}",
        f"beq {key}, {last}, .Laes_last_round",
        *mix_and_add_key(substituted, diagonal=False),
        "j .Laes_two_rounds",
        ".Laes_last_round:",
        *add_key_and_store(substituted),
    ]


def sub_word(substituted: list[str]) -> list[str]:
    """Takes and returns a word in a2."""
    body = [f"srli {register}, a2, {bit}" for bit, register in enumerate(SBOX_INPUTS)]
    mask, spare = [register for register in REGISTERS if register not in substituted][:2]
    body += ["call0 .Laes_sub_bytes", *repeated(mask, 0x0101, spare)]
    body += [f"and {register}, {register}, {mask}" for register in substituted]
    word = substituted[7]
    body += [f"addx2 {word}, {word}, {register}" for register in reversed(substituted[:7])]
    return [*body, f"mov a2, {word}"]


def rounds() -> list[str]:
    sbox, substituted = sub_bytes()
    return [
        ".align 4",
        ".Laes_sub_bytes:",
        *sbox,
        "ret",
        *function("sc_aes_encrypt_planes", encrypt_planes(substituted)),
        *function("sc_aes_sub_word", sub_word(substituted)),
    ]
