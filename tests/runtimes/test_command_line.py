"""Scripts, the flash image, the REPL, and mistakes."""

import os
import pty
import signal
import subprocess
import termios
from contextlib import contextmanager

import pytest

from support import ESP8266

FLASH_BYTES = 3 * 1024 * 1024
FLASH = ("--flash", "flash.img")
LIST_FILES = "import os; print(os.listdir())"


@contextmanager
def running(*arguments, **options):
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE} | options
    with subprocess.Popen([ESP8266, *arguments], bufsize=0, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def read_until(stream, mark):
    seen = b""
    while not seen.endswith(mark):
        byte = stream.read(1)
        assert byte, seen
        seen += byte
    return seen


def refusal(result):
    assert (result.returncode, result.stdout) == (2, b"")
    (line,) = result.stderr.decode().splitlines()
    assert line.startswith("error: ")
    return line


def test_a_script_longer_than_the_heap_gets_its_arguments_and_input(emulate, tmp_path):
    script = "# padding\n" * 5000 + "import sys; print(sys.argv, input(), sys.stdin.buffer.read())"
    (tmp_path / "long.py").write_text(script)
    result = emulate("long.py", "--flash", "two words", stdin=b"first\n\x00\x03\r\n")
    assert result.stdout.endswith(
        b"['long.py', '--flash', 'two words'] first b'\\x00\\x03\\r\\n'\n"
    )


@pytest.mark.parametrize(
    ("code", "status", "last_error"),
    [
        ("import sys; sys.exit()", 0, []),
        ("import sys; sys.exit(7)", 7, []),
        ("import sys; sys.exit('why')", 1, [b"why"]),
        ("raise ValueError('why')", 1, [b"ValueError: why"]),
        ("def", 1, [b"SyntaxError: invalid syntax"]),
    ],
)
def test_exit_status(emulate, code, status, last_error):
    result = emulate("-c", code)
    assert (result.returncode, result.stdout) == (status, b"")
    assert result.stderr.splitlines()[-1:] == last_error


@pytest.mark.parametrize("work", ["time.sleep(60)", "while True: pass"])
def test_sigterm_ends_it(work):
    with running("-c", f"import time\nprint('ready')\n{work}") as process:
        read_until(process.stdout, b"ready\n")
        process.terminate()
        assert process.wait(30) == -signal.SIGTERM


def test_without_flash_nothing_is_kept(board, tmp_path):
    board("open('note', 'w').close()")
    assert (board(LIST_FILES), os.listdir(tmp_path)) == ("[]", [])


def test_flash_is_private_serves_one_board_and_survives_a_kill(board, emulate, tmp_path):
    code = "with open('note', 'w') as f: f.write('kept')\nprint('ready')\ninput()"
    with running(*FLASH, "-c", code, cwd=tmp_path) as process:
        read_until(process.stdout, b"ready\n")
        assert "another board is using flash.img" in refusal(emulate(*FLASH, "-c", "pass"))
    assert board("print(open('note').read())", *FLASH) == "kept"
    assert (tmp_path / "flash.img").stat().st_mode & 0o777 == 0o600


def test_put_copies_files_under_their_base_names(board, tmp_path):
    (tmp_path / "a folder").mkdir()
    (tmp_path / "a folder" / "helper.py").write_text("VALUE = 5")
    (tmp_path / "data").write_bytes(bytes(range(256)) * 400)
    code = """
        import helper, os
        with open("data", "rb") as file:
            same = [file.read(256) == bytes(range(256)) for _ in range(401)]
        print(os.listdir(), helper.VALUE, same.index(False))
    """
    options = ("--put", "a folder/helper.py", "--put", "data")
    assert board(code, *options) == "['data', 'helper.py'] 5 400"


def test_a_put_that_does_not_fit_keeps_the_older_file(board, emulate, tmp_path):
    board("with open('data', 'w') as f: f.write('old')", *FLASH)
    (tmp_path / "data").write_bytes(bytes(FLASH_BYTES))
    assert "flash are full" in refusal(emulate(*FLASH, "--put", "data", "-c", "pass"))
    assert board(f"{LIST_FILES}; print(open('data').read())", *FLASH) == "['data']\nold"


@pytest.mark.parametrize("size", [10, FLASH_BYTES, FLASH_BYTES + 1])
def test_another_file_is_never_taken_for_flash(emulate, tmp_path, size):
    image = tmp_path / "flash.img"
    image.write_bytes(b"x" * size)
    assert "flash.img is not a flash image" in refusal(emulate(*FLASH, "-c", "pass"))
    assert image.read_bytes() == b"x" * size


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--fast", "there is no option --fast"),
        ("-c", "-c needs a value"),
        ("--flash", "--flash needs a value"),
        ("--flash absent/f", "cannot open absent/f: no such file"),
        ("--flash .", "cannot open .: it is a folder"),
        ("--put absent", "cannot read absent: no such file"),
        ("--put ./", "cannot read ./: it is a folder"),
        ("--put x " * 129, "at most 128 files"),
        ("absent.py", "cannot read absent.py: no such file"),
        (".", "cannot read .: it is a folder"),
        ("--ticks-wrap-in -1", "takes 0 to 1000000 milliseconds, not '-1'"),
        ("--ticks-wrap-in 4294967297", "takes 0 to 1000000 milliseconds"),
    ],
    ids=lambda value: value[:24],
)
def test_a_mistake_gives_one_line(emulate, arguments, cause):
    assert cause in refusal(emulate(*arguments.split()))


def test_the_raw_repl_runs_code_and_a_soft_reset_keeps_only_files(emulate):
    first = b"x = 1; open('note', 'w').close(); print(6 * 7)\x04"
    second = b"import os; print(os.listdir(), 'x' in globals())\x04"
    result = emulate(stdin=b"\x01" + first + b"\x04" + second)
    assert result.returncode == 0
    assert result.stdout.endswith(
        b">OK42\r\n\x04\x04>OK\r\nMPY: soft reboot\r\nraw REPL; CTRL-B to exit\r\n"
        b">OK['note'] False\r\n\x04\x04>"
    )


@pytest.mark.parametrize("work", ["time.sleep(60)", "while True: pass"])
def test_on_a_terminal_ctrl_c_interrupts_main_and_ctrl_d_leaves(tmp_path, work):
    (tmp_path / "main.py").write_text(f"import time\nprint('ready')\n{work}")
    ours, theirs = (open(fd, "r+b", buffering=0) for fd in pty.openpty())  # noqa: SIM115
    settings = termios.tcgetattr(theirs)
    with ours, theirs:
        with running("--put", tmp_path / "main.py", stdin=theirs, stdout=theirs) as process:
            read_until(ours, b"ready\r\n")
            ours.write(b"\x03")
            assert b"KeyboardInterrupt" in read_until(ours, b">>> ")
            ours.write(b"\x04")
            assert process.wait(30) == 0
        assert termios.tcgetattr(theirs) == settings
