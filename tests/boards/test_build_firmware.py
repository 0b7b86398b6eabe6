"""tools/build-firmware, with stand-ins for Espressif's toolchains and for a container engine."""

import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

from support import ROOT

# Its image is the manifest that it was pointed at, once it has seen all that a build needs.
PORT_MAKEFILE = """all:
\ttest -f $(MICROPY_MPYCROSS) -a -f $(BOARD_DIR)/../../firmware/sealnode/start.py
\ttest -f $(BUILD)/sealcrypto-generated/sc_p521_tables.h -a -z "$(BOARD)"
\tprintf "extras: [%s]\\n" "$$SEALMOTE_EXTRAS"
\tcp $(BOARD_DIR)/manifest.py $(BUILD)/firmware.bin
"""
# Runs the command here, with each mounted folder's own name in place of its name inside.
ENGINE = f"""#!{sys.executable}
import subprocess, sys
if sys.argv[1] == "run":
    print("image", sys.argv[-4], flush=True)
    mounts = [word[9:].split(":") for word in sys.argv if word.startswith("--volume=")]
    script = sys.argv[-1]
    for outside, inside in mounts:
        script = script.replace(" " + inside, " " + outside).replace("=" + inside, "=" + outside)
    sys.exit(subprocess.call(["sh", "-c", script]))
"""


class Bench:
    def __init__(self, folder):
        self.folder = folder
        self.image = folder / "out put" / "node.bin"
        self.python = sys.executable
        self.script = ROOT / "tools/build-firmware"
        self.environment = {"PATH": f"{folder}/bin", "MICROPY_DIR": f"{folder}/mp", "BOARD": "x"}
        self.environment["XDG_CACHE_HOME"] = f"{folder}/cache"
        self.environment["SEALMOTE_EXTRAS"] = "lab"  # only the arguments choose
        self.release(25)
        for library in ("axtls", "berkeley-db-1.xx", "micropython-lib", "tinyusb"):
            self.write(f"mp/lib/{library}/README.md", "")
        for port in ("esp8266", "esp32"):
            self.write(f"mp/ports/{port}/Makefile", PORT_MAKEFILE)
        self.write("mp/mpy-cross/Makefile", "all:\n\tmkdir $(BUILD) && touch $(BUILD)/mpy-cross\n")
        (folder / "bin").mkdir()
        for name in ("make", "sh", "cp", "mkdir", "touch", "test", "printf"):
            (folder / "bin" / name).symlink_to(shutil.which(name))

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(0o755)

    def release(self, minor):
        version = f"#define MICROPY_VERSION_MAJOR 1\n#define MICROPY_VERSION_MINOR {minor}\n"
        self.write("mp/py/mpconfig.h", version)

    def install_idf(self):
        self.write("bin/idf.py", "")
        self.environment["IDF_PATH"] = str(self.folder)

    def run(self, board, *extras):
        command = [self.python, self.script, board, self.image, *extras]
        return subprocess.run(
            command, env=self.environment, input="", capture_output=True, text=True
        )

    def builds(self, board, *extras):
        done = self.run(board, *extras)
        assert done.returncode == 0, done.stderr
        assert self.image.read_text() == (ROOT / "boards" / board / "manifest.py").read_text()
        assert f"extras: [{' '.join(extras)}]" in Path(f"{self.image}.log").read_text()
        return done.stderr

    def refusal(self, board, lines_before=0):
        done = self.run(board)
        assert done.returncode == 1
        (line,) = done.stderr.splitlines()[lines_before:]
        return line


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


def test_a_wheel_builds_with_an_installed_toolchain(bench):
    uv = Path(sys.executable).with_name("uv")
    subprocess.run([uv, "-q", "build", "--wheel", "--out-dir", bench.folder, ROOT], check=True)
    venv.create(bench.folder / "my venv", symlinks=True)
    packages = next(bench.folder.glob("my venv/lib/*/site-packages"))
    with zipfile.ZipFile(next(bench.folder.glob("*.whl"))) as wheel:
        wheel.extractall(packages)
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    bench.script = packages / "sealmote/sources/tools/build-firmware"
    bench.python = Path(sys.executable).resolve()  # outside any venv, as its first line may find
    bench.install_idf()
    assert "not checked by Sealmote" in bench.builds("ESP32_C3", "lab")


def test_a_container_builds_when_nothing_is_installed(bench):
    bench.write("bin/docker", "#!/bin/sh\nexit 1\n")  # a client with no daemon
    bench.write("bin/podman", ENGINE)
    assert "esp-open-sdk will run unchecked" in bench.builds("ESP8266", "lab", "simulation")
    assert "image docker.io/larsks/esp-open-sdk" in Path(f"{bench.image}.log").read_text()
    bench.release(29)
    assert "container has too old an esptool" in bench.refusal("ESP8266")


@pytest.mark.parametrize(
    ("minor", "chosen", "image"),
    [(25, "", "espressif/idf:v5.4"), (28, "", "espressif/idf:v5.5.1@sha256:"), (28, "own", "own")],
)
def test_the_container_suits_the_release(bench, minor, chosen, image):
    bench.write("bin/docker", ENGINE)
    bench.release(minor)
    bench.environment["SEALMOTE_TOOLCHAIN_IMAGE"] = chosen
    bench.python = Path(sys.executable).resolve()  # so it must find the checkout's .venv
    assert ("will run unchecked" in bench.builds("ESP32")) == ("@" not in image)
    assert image in Path(f"{bench.image}.log").read_text()


def test_a_failed_build_names_its_log_and_keeps_the_old_image(bench):
    bench.write("bin/xtensa-lx106-elf-gcc", f"#!/bin/sh\necho {bench.folder}/sdk\n")
    bench.write("sdk/usr/include/user_interface.h", "")
    bench.write("mp/ports/esp8266/Makefile", "$(error iram is full)\n")
    bench.write("out put/node.bin", "old")
    assert bench.refusal("ESP8266", lines_before=1).endswith(f"see {bench.image}.log")
    assert "iram is full" in Path(f"{bench.image}.log").read_text()
    assert bench.image.read_text() == "old"


def test_a_missing_toolchain_is_named(bench):
    assert "source ESP-IDF's export.sh, or start Docker" in bench.refusal("ESP32")
    (bench.folder / "bin/xtensa-lx106-elf-gcc").symlink_to(shutil.which("xtensa-lx106-elf-gcc"))
    assert "esp-open-sdk" in bench.refusal("ESP8266"), "Debian's compiler has no SDK"


def test_each_fault_in_the_checkout_is_named(bench):
    bench.install_idf()
    assert "choose one of ESP8266, ESP32, ESP32_S3, ESP32_C3" in bench.refusal("UNIX")
    checkout = (bench.folder / "mp").rename(bench.folder / "m p")
    assert "is not a MicroPython checkout" in bench.refusal("ESP32")
    bench.environment["MICROPY_DIR"] = str(checkout)
    assert "without spaces" in bench.refusal("ESP32")
    (checkout / "lib/tinyusb/README.md").unlink()
    assert bench.refusal("ESP32").endswith("submodule update --init lib/tinyusb`")
    bench.release(24)
    (bench.folder / "mp/py/mpconfig.h").replace(checkout / "py/mpconfig.h")
    assert "v1.25.0 or newer" in bench.refusal("ESP32")
