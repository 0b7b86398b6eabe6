"""Serves the sealcrypto module by the line protocol of protocol.h, on MicroPython or CPython."""

import gc
import sys
from binascii import hexlify, unhexlify

import sealcrypto

CHUNK_BYTES = 256  # a reply goes out in pieces, to spare the ESP8266's heap


def place(word, offset):
    """The argument, `offset` bytes into a block of the heap."""
    if word[0] == "-":
        return memoryview(bytearray(offset + int(word[1:], 16)))[offset:]
    return memoryview(bytes(offset) + unhexlify(word))[offset:]


def run(source):
    """Runs Python with the module's names in scope. Gives the repr of its variable `result`."""
    scope = {name: getattr(sealcrypto, name) for name in dir(sealcrypto) if name[0] != "_"}
    exec(str(bytes(source), "ascii"), scope)
    return repr(scope["result"]).encode()


def call(name, arguments):
    if name == "run":
        return run(*arguments)
    if name == "selftest":
        return bytes([sealcrypto.selftest() is True])
    if name == "hkdf_sha256":
        arguments[3] = int.from_bytes(bytes(arguments[3]), "big")
    if name.startswith("MLKEM768_"):
        return getattr(sealcrypto.MLKEM768(arguments[0]), name[9:])(*arguments[1:])
    if name == "mlkem768_encapsulate":  # only the C takes the randomness that follows
        return b"".join(sealcrypto.mlkem768_encapsulate(arguments[0]))
    if name.endswith("crypt"):
        cipher, method = name.split("_")
        return getattr(getattr(sealcrypto, cipher)(arguments[0]), method)(*arguments[1:])
    return getattr(sealcrypto, name)(*arguments)


def answer(name, offset, *words):
    try:
        output = call(name, [place(word, int(offset)) for word in words])
    except Exception as error:
        print(f"error {type(error).__name__}: {error}")
        return
    sys.stdout.write("ok ")
    for start in range(0, len(output), CHUNK_BYTES):
        sys.stdout.write(hexlify(output[start : start + CHUNK_BYTES]).decode())
    print()


while line := sys.stdin.readline():
    answer(*line.split())
    if sys.implementation.name == "micropython":
        gc.collect()
