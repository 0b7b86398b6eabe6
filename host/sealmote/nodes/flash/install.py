"""Leaves a board with all the code that a node needs: its firmware, and what that lacks."""

from collections.abc import Callable, Mapping
from contextlib import suppress

from sealnode import VERSION, packing

from ...home.settings import Bus, NodeSettings
from ...support.errors import UserError
from . import board, budget, chips, esptool, images, library, packages
from .dialogue import Dialogue
from .own_program import OwnProgram
from .remote import Remote, Unanswered
from .request import Request

_GLANCE_S = 8  # for a board that may have no MicroPython on it
_FORMATTING_S = 20  # a first boot makes the filesystem, and must not be interrupted


def check_fit(chip: str, name: str, node: NodeSettings, own_image: bool) -> None:
    if chip == "ESP8266" and not own_image:
        raise UserError(
            "an ESP8266 needs Sealmote's own firmware; leave out --image and --keep-firmware"
        )
    chips.check(chip, name, node)
    budget.check(chip, name, node, own_image)


def extras(node: NodeSettings, emulated: bool = False) -> frozenset[str]:
    return packing.extras_for(node.lab, simulated=emulated or node.bus is Bus.SIMULATED)


def check_extras(name: str, node: NodeSettings, firmware_has: Callable[[str], bool]) -> None:
    """A frozen node hides any copy of itself, so what it lacks can't be added as files."""
    lacking = sorted(each for each in extras(node) if not firmware_has(packing.package_of(each)))
    if lacking and firmware_has("sealnode"):
        raise UserError(
            f"{name}'s settings need {' and '.join(lacking)} code, which this firmware was built"
            " without; leave out --image and --keep-firmware, or give an image that has it"
        )


def install(
    request: Request, node: NodeSettings, remote: Remote, dialogue: Dialogue, program: OwnProgram
) -> board.Survey:
    if request.keep_firmware:
        dialogue.say(f"Looking at the board on {remote.port}")
        survey = board.survey(remote)
        if survey.board:
            check_fit(survey.board, request.name, node, survey.built_in("sealcrypto"))
        check_extras(request.name, node, survey.built_in)
        _confirm_replacing(survey, request.name, dialogue)
        program.find(remote, survey)
    else:
        _write_firmware(request, node, remote, dialogue, program)
        survey = board.survey(remote)
    if survey.built_in("sealnode") and survey.version != VERSION:
        raise UserError(
            f"the firmware is Sealmote {survey.version}, and this is {VERSION};"
            " flash again without --keep-firmware or --image"
        )
    needed = extras(node, emulated=survey.built_in("emulator"))
    copy_packages(remote, library.missing_files(survey, request.module, needed), dialogue)
    dialogue.say("Running the self-test")
    board.selftest(remote)
    return survey


def copy_packages(remote: Remote, wanted: Mapping[str, bytes], dialogue: Dialogue) -> None:
    for target, files in packages.split(wanted).items():
        if not packages.is_installed(remote, target, files):
            dialogue.say(f"Copying {target} ({sum(map(len, files.values())) >> 10} KB)")
            packages.install(remote, target, files)


def _write_firmware(
    request: Request, node: NodeSettings, remote: Remote, dialogue: Dialogue, program: OwnProgram
) -> None:
    chip = esptool.identify(remote.link)
    name = esptool.FAMILIES[chip.board].name
    dialogue.say(f"Found an {name} with {chip.flash_bytes >> 20} MB on {remote.port}")
    own_image = request.writes_own_image(chip.board)
    check_fit(chip.board, request.name, node, own_image)
    check_extras(request.name, node, request.image_has)
    image = images.obtain(chip, request.image, request.build, dialogue, extras(node))
    if not own_image:
        library.node_files(extras(node))  # now, so that a failure finds the board as it was
    survey = None
    with suppress(Unanswered):
        remote.interrupt(_GLANCE_S, undisturbed_s=2)
        survey = board.survey(remote)
    if survey:
        program.find(remote, survey)
    # Our image and the official one may lay the flash out differently, so files outlive only
    # firmware of the same kind. The old key then works until the new one is there.
    if survey and survey.modules["sealnode"] == ("firmware" if own_image else "file"):
        _confirm_replacing(survey, request.name, dialogue)
        undisturbed_s = 2
    else:
        held = f"{survey.node}'s key" if survey and survey.node else "any key"
        dialogue.confirm(f"erasing the board destroys its firmware, its files and {held} on it")
        program.keep_through_erasing()
        dialogue.say("Erasing")
        esptool.erase(remote.link, chip)
        undisturbed_s = _FORMATTING_S
    with dialogue.progress("Writing the firmware") as progress:
        esptool.write(remote.link, chip, image, progress)
    remote.interrupt(undisturbed_s=undisturbed_s)


def _confirm_replacing(survey: board.Survey, name: str, dialogue: Dialogue) -> None:
    if survey.node not in (None, name):
        dialogue.confirm(f"this board is the node {survey.node}, and will lose that key")
