"""As probe.c, on a MicroPython that loads sealcrypto. The plugin watches while gc is disabled."""

import gc
import sys
from binascii import unhexlify

import micropython

import sealcrypto


@micropython.viper
def planted_branch(secret: ptr8) -> int:  # noqa: F821
    if secret[0] & 1:
        return secret[0]
    return 0


@micropython.viper
def planted_index(secret: ptr8) -> int:  # noqa: F821
    return ptr8(TABLE)[secret[0]]  # noqa: F821


@micropython.viper
def planted_narrow_load(address) -> int:
    return ptr8(int(int_from_bytes(address, "big")))[0]  # noqa: F821


TABLE = bytes(256)
REQUEST = bytearray(2816)
int_from_bytes = int.from_bytes


def read_request():
    line = sys.stdin.readline().encode()
    REQUEST[: len(line)] = line
    return len(line)


def watch(length):
    _, offset, name, _, *words = REQUEST[:length].decode().split()
    offset, name = int(offset), unhexlify(name).decode()
    arguments = [memoryview(bytes(offset) + unhexlify(w.replace("-0", "")))[offset:] for w in words]
    if name == "hkdf_sha256":
        arguments[3] = int.from_bytes(arguments[3], "big")
    method = None
    if name == "mlkem768_encapsulate":
        del arguments[1]  # it draws its own randomness
    if name.endswith(("crypt", "decapsulate")):
        name, method = name.split("_")
    function = globals().get(name) or getattr(sealcrypto, name)
    gc.disable()
    try:
        if method:
            getattr(function(arguments[0]), method)(*arguments[1:])
        else:
            function(*arguments)
    except Exception as error:
        return f"error {type(error).__name__}: {error}"
    finally:
        gc.enable()
    return "ok"


while length := read_request():
    gc.collect()  # from an equal heap, calls of one shape get the same addresses
    print(watch(length))
