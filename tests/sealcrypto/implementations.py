"""Each implementation as one long-lived process. harness/protocol.h has the line protocol."""

import ast
import contextlib
import subprocess
import sys
import tempfile
import textwrap

import pytest

from support import BUILD, ESP8266, MICROPYTHON, ROOT, shipped

DRIVER = ROOT / "tests" / "sealcrypto" / "harness" / "driver.py"
HARNESSES = BUILD / "conformance"
QEMU = ["qemu-xtensa", "-cpu", "lx106"]
LOADABLE = BUILD / "mpy"

MICROPYTHONS = {
    "micropython": [MICROPYTHON, DRIVER],
    "micropython-mbedtls": [BUILD / "bin" / "micropython-mbedtls", DRIVER],
    "esp8266": [ESP8266, DRIVER],
    "mpy-x64": ["env", f"MICROPYPATH=:{LOADABLE}", MICROPYTHON, DRIVER.with_name("loadable.py")],
    "mpy-rv32imc": shipped.on_rv32imc(DRIVER),
    "mpy-xtensawin": shipped.on_xtensawin(DRIVER),
}
PYTHONS = {"twin": [sys.executable, "-u", DRIVER], **MICROPYTHONS}
LIBRARIES = {
    **PYTHONS,
    "c-ours": [HARNESSES / "ours"],
    "c-ours-lx106": [*QEMU, HARNESSES / "ours-lx106"],
    "c-ours-13bit": [HARNESSES / "ours-13bit"],
    "c-rv32": ["qemu-riscv32", HARNESSES / "rv32"],
    "c-mbedtls": [HARNESSES / "mbedtls"],
}
WIDE_CURVE_BUILDS = {
    "curves-sanitized": [HARNESSES / "curves-sanitized"],
    "curves-host": [HARNESSES / "curves-host"],
    "curves-rv32-Os": ["qemu-riscv32", HARNESSES / "curves-rv32-Os"],
    "curves-rv32-O2": ["qemu-riscv32", HARNESSES / "curves-rv32-O2"],
}
CURVE_BUILDS = {
    **WIDE_CURVE_BUILDS,
    "curves-sanitized-13bit": [HARNESSES / "curves-sanitized-13bit"],
    "curves-lx106-Os": [*QEMU, HARNESSES / "curves-lx106-Os"],
    "curves-lx106-O2": [*QEMU, HARNESSES / "curves-lx106-O2"],
    "curves-lx106-portable": [*QEMU, HARNESSES / "curves-lx106-portable"],
}
AES_BUILDS = {name: [*QEMU, HARNESSES / name] for name in ["aes-lx106-Os", "aes-lx106-O2"]}
MLKEM_BUILDS = {
    "mlkem-lx106-Os": [*QEMU, HARNESSES / "mlkem-lx106-Os"],
    "mlkem-rv32-Os": ["qemu-riscv32", HARNESSES / "mlkem-rv32-Os"],
}


class Refused(Exception):
    """The implementation raised. The text is `EXCEPTION: MESSAGE`."""


def _word(argument):
    if isinstance(argument, int):
        return argument.to_bytes(4, "big", signed=True).hex()
    return argument.hex() if any(argument) else f"-{len(argument):x}"


class Implementation:
    def __init__(self, name):
        self.name = name
        self._command = (LIBRARIES | CURVE_BUILDS | AES_BUILDS | MLKEM_BUILDS)[name]
        self._process = None

    def _start(self):
        for part in self._command:
            if not isinstance(part, str) and not part.exists():
                pytest.fail(f"{part} is missing: run `make test-tools`", pytrace=False)
        self._errors = tempfile.TemporaryFile("w+")  # noqa: SIM115 (stop() closes it)
        self._process = subprocess.Popen(
            self._command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            text=True,
        )

    def stop(self):
        """Ends the process, and fails unless it leaves cleanly: a leak shows only here."""
        process, self._process = self._process, None
        if process is None:
            return
        with self._errors:
            try:
                rest, _ = process.communicate(timeout=30)
            finally:
                process.kill()
            self._errors.seek(0)
            complaints = rest + self._errors.read()
        if process.returncode or complaints:
            pytest.fail(f"{self.name} ended with status {process.returncode}:\n{complaints}")

    def call(self, command, *arguments, offset=0):
        """Runs a command on bytes and ints, with each buffer `offset` bytes out of alignment."""
        if self._process is None:
            self._start()
        with contextlib.suppress(BrokenPipeError):  # the missing reply tells why
            print(command, offset, *map(_word, arguments), file=self._process.stdin, flush=True)
        reply = self._process.stdout.readline()
        status, _, text = reply.rstrip("\r\n").partition(" ")
        if status == "error":
            raise Refused(text.strip())
        if status != "ok":
            print(reply)
            self.stop()
            pytest.fail(f"{self.name} answered {command} with {reply!r}")
        return bytes.fromhex(text)

    def refusal(self, command, *arguments):
        with pytest.raises(Refused) as refused:
            self.call(command, *arguments)
        return str(refused.value)

    def run(self, source):
        """Runs Python with sealcrypto's names in scope, and gives the literal left in `result`."""
        return ast.literal_eval(self.call("run", textwrap.dedent(source).encode()).decode())
