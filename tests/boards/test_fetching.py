"""A build that fetches MicroPython and the ESP8266's toolchain, from stand-ins on this machine."""

import io
import shutil
import subprocess
import tarfile

import pytest
import tomlkit

from host.nodes.flash.firmware_images import image_for
from sealmote.nodes.flash import images, official
from sealmote.nodes.flash.dialogue import Dialogue
from sealmote.nodes.flash.esptool import MEGABYTE, Chip
from sealmote.support.errors import UserError
from support.mirror import Mirror

# No compiler, Python, esptool or container engine is among them.
PROGRAMS = ("make", "sh", "cp", "mkdir", "touch", "test", "printf", "git", "tar", "gzip")
PROGRAMS += ("sed", "basename", "uname")  # for git's submodule script
SUBMODULES = ("axtls", "berkeley-db-1.xx", "micropython-lib", "tinyusb")
# It finds its tools as MicroPython's ports/esp8266/Makefile does.
PORT_MAKEFILE = """ESPTOOL := $(or $(shell command -v esptool 2> /dev/null),esptool.py)
all:
\ttest -f ../../lib/axtls/README.md -a -f ../../lib/micropython-lib/README.md
\txtensa-lx106-elf-gcc
\t$(MICROPY_MPYCROSS) --version
\t$(ESPTOOL) version
\tcp image.bin $(BUILD)/firmware.bin
"""


def git(folder, *arguments):
    command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org", *arguments]
    return subprocess.check_output(command, cwd=folder, text=True, stderr=subprocess.PIPE).strip()


def commit(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    git(folder, "init")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Add files")
    return git(folder, "rev-parse", "HEAD")


def toolchain_archive():
    """Laid out as ci_esp8266_setup, in MicroPython's tools/ci.sh, expects it."""
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz") as tar:
        for name, line in (("xtensa-lx106-elf-gcc", "echo ready gcc"), ("esptool.py", "exit 1")):
            script = f"#!/bin/sh\n{line}\n".encode()
            entry = tarfile.TarInfo(f"xtensa-lx106-elf/bin/{name}")
            entry.size, entry.mode = len(script), 0o755
            tar.addfile(entry, io.BytesIO(script))
    return archive.getvalue()


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    for name in PROGRAMS:
        (tmp_path / "bin" / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    monkeypatch.delenv("SEALMOTE_TOOLCHAIN_IMAGE", raising=False)
    monkeypatch.setattr("platform.machine", lambda: "x86_64")
    with Mirror() as mirror:
        mirror.publish(mirror.adopt(monkeypatch, tmp_path), "toolchain", toolchain_archive())
        yield mirror


@pytest.fixture
def upstream(mirror, tmp_path, tmp_path_factory):
    top, library = tmp_path / "upstream", tmp_path / "library"
    commit(library, {"README.md": b""})
    commit(top, {"ports/esp8266/Makefile": PORT_MAKEFILE.encode()})
    for name in SUBMODULES:
        git(top, "submodule", "add", library.as_uri(), f"lib/{name}")
    image = image_for("ESP8266", tmp_path_factory).read_bytes()
    pins = tomlkit.parse(official.FILE.read_text())
    pins["source"] = {
        "url": top.as_uri(),
        "commit": commit(top, {"ports/esp8266/image.bin": image}),
    }
    git(top, "tag", pins["release"])
    official.FILE.write_text(tomlkit.dumps(pins))
    return top


def obtain(yes=True):
    return images.obtain(Chip("ESP8266", 4 * MEGABYTE), None, False, Dialogue(yes))


def downloads(tmp_path):
    return [path.name.partition("-")[0] for path in tmp_path.glob("cache/sealmote/downloads/*")]


def test_an_esp8266_needs_no_setting_and_then_no_network(mirror, upstream):
    image = obtain()
    assert image.read_bytes() == (upstream / "ports/esp8266/image.bin").read_bytes()
    log = image.with_name("ESP8266.bin.log").read_text()
    for line in ("ready gcc", "MicroPython v1.28.0", "esptool v5"):
        assert line in log
    assert images.needs("ESP8266", None, False) == [
        f"Sealmote's firmware (built before, cached as {image})"
    ]
    mirror.stop()
    shutil.rmtree(upstream)
    image.unlink()
    assert obtain(yes=False) == image


def test_all_is_named_before_anything_is_fetched(mirror, upstream, tmp_path, capsys):
    source, toolchain, *programs = images.needs("ESP8266", None, False)
    assert upstream.as_uri() in source
    assert "checked by commit" in source
    assert f"{mirror.url}/xtensa-lx106-elf-standalone.tar.gz" in toolchain
    assert programs == [f"{name} (installed)" for name in ("make", "git", "tar", "gzip")]
    assert not (tmp_path / "cache").exists()
    with pytest.raises(UserError, match="give --yes"):
        obtain(yes=False)
    assert capsys.readouterr().err == f"Needs {source}\nNeeds {toolchain}\n"
    assert mirror.requests == downloads(tmp_path) == []


def test_a_missing_program_stops_it_before_any_download(upstream, tmp_path):
    (tmp_path / "bin/make").unlink()
    assert "needs make; install" in images.needs("ESP8266", None, False)[-1]
    assert "source ESP-IDF's export.sh" in images.needs("ESP32", None, True)[-1]
    with pytest.raises(UserError, match="needs make; install"):
        obtain()
    assert downloads(tmp_path) == []


def test_a_tag_that_has_moved(upstream, tmp_path):
    moved = commit(upstream, {"new.c": b""})
    git(upstream, "tag", "--force", official.pins()["release"])
    with pytest.raises(
        UserError, match=rf"is commit {moved[:12]}, not \w{{12}}, and was discarded"
    ):
        obtain()
    assert downloads(tmp_path) == []


@pytest.mark.parametrize("gone", ["upstream", "library"])
def test_a_repository_out_of_reach(upstream, tmp_path, gone):
    shutil.rmtree(tmp_path / gone)
    with pytest.raises(UserError, match=r"\Acannot fetch MicroPython .+ set MICROPY_DIR\Z"):
        obtain()
    assert downloads(tmp_path) == []


def test_a_toolchain_with_the_wrong_hash_is_not_unpacked(mirror, upstream, tmp_path):
    mirror.files["xtensa-lx106-elf-standalone.tar.gz"] += b"\0"
    with pytest.raises(UserError, match="wrong SHA-256"):
        obtain()
    assert downloads(tmp_path) == ["micropython"]
