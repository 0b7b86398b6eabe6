"""Times the catalogue's ciphers. A recipe is library, kind, name, key, nonce and tag length."""

import binascii
import gc
import time

if False:
    from typing import Any


def _phases(recipe: "Any", data: bytes, ad: bytes) -> "list[tuple[str, Any, Any]]":
    """Each phase's name, function and arguments."""
    library, kind, name, key, nonce, tag_bytes = recipe
    module = __import__(library)
    if library == "sealcrypto" and kind == "stream":
        call = module.chacha20 if name == "chacha20" else module.aes_ctr
        return [("encrypt", call, (key, nonce, data))]
    if kind == "digest":
        return [("digest", module.digest, (name, data, key or None))]
    set_up: Any = name, key, nonce
    if kind == "stream":
        return [("init", module.Stream, set_up), ("encrypt", module.Stream(*set_up).xor, (data,))]
    if kind == "block":
        make, set_up = module.Block, (name, key)
    elif library == "lwcrypto":
        make, set_up = module.AEAD, (name, key, tag_bytes)
    else:
        make, set_up = module.AESGCM if name == "aes-gcm" else module.ChaCha20Poly1305, (key,)

    def inputs(text: bytes) -> tuple[bytes, ...]:
        return (text,) if kind == "block" else (nonce, text, ad)

    keyed = make(*set_up)
    return [
        ("init", make, set_up),
        ("encrypt", keyed.encrypt, inputs(data)),
        ("decrypt", keyed.decrypt, inputs(keyed.encrypt(*inputs(data)))),
    ]


def choose(recipe: "Any", wanted: str, size: int, ad_size: int) -> "tuple[Any, Any]":
    phases = _phases(recipe, bytes(size), bytes(ad_size))
    return next((call, arguments) for phase, call, arguments in phases if phase == wanted)


def _answers(recipe: "Any", data: bytes, ad: bytes) -> dict[str, str]:
    try:
        phases = _phases(recipe, data, ad)
        found = [(phase, call(*inputs)) for phase, call, inputs in phases if phase != "init"]
    except ValueError:
        found = []
    return {phase: binascii.hexlify(result).decode() for phase, result in found}


def _nanoseconds(call: "Any", arguments: "Any", runs: int) -> list[int]:
    """A batch grows to 2 ms, which is 2,000 ticks of the clock."""
    samples: list[int] = []
    batch = 1
    while len(samples) < runs:
        gc.collect()
        started = time.ticks_us()
        for _ in range(batch):
            call(*arguments)
        elapsed = time.ticks_diff(time.ticks_us(), started)
        if samples or elapsed >= 2000:
            samples.append(elapsed * 1000 // batch)
        else:
            batch *= 2
    return samples


def _time(recipe: "Any", size: int, ad_size: int, runs: int) -> object:
    try:
        phases = _phases(recipe, bytes(size), bytes(ad_size))
        return [(phase, _nanoseconds(call, inputs, runs)) for phase, call, inputs in phases]
    except MemoryError:
        return None


def time_cipher(recipe: "Any", known: "Any", sizes: list[tuple[int, int]], runs: int) -> object:
    """None if it gets the known answer wrong. A size that does not fit in the heap gives None."""
    data, ad, expected = known
    if _answers(recipe, data, ad) != expected:
        return None
    return [_time(recipe, size, ad_size, runs) for size, ad_size in sizes]
