"""Commands that run a script on the very files of sealcrypto that the package ships."""

from . import BUILD, ESP32, PREBUILT

RV32_FIRMWARE = BUILD / "bin" / "micropython-rv32.elf"
ESP32_FIRMWARE = ESP32.with_suffix(".elf")


def on_xtensawin(script, *qemu_options):
    parts = sorted((PREBUILT / "xtensawin").glob("*.mpy"))
    puts = [word for part in parts for word in ("--put-path", f"sealcrypto/{part.name}")]
    qemu = ["qemu-xtensa", "-cpu", "dc233c", *qemu_options]
    board = [ESP32_FIRMWARE, "--radio", "off"]  # there is no room for Wi-Fi beside every part
    return [*_beside_the_package("xtensawin"), *qemu, *board, *puts, script]


def on_rv32imc(script, *qemu_options):
    return [
        *_beside_the_package("rv32imc"),
        *["qemu-system-riscv32", "-machine", "virt", "-bios", "none", "-nodefaults", "-nographic"],
        *["-semihosting-config", f"enable=on,arg={script}", *qemu_options],
        *["-kernel", RV32_FIRMWARE],
    ]


def _beside_the_package(architecture):
    return ["env", "-C", BUILD / "mpy" / architecture / "shipped"]
