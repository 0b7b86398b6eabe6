"""The serial meters' decoders, with no port."""

import math
import random

import pytest

from sealmote.lab.power.meter import MeterError
from sealmote.lab.power.meters import rdtech_um, tc66
from sealmote.lab.power.meters import shizuku_frames as frames
from sealmote.lab.power.meters.serial_polling import BadReply
from support import meter_frames
from support.serial_meters import flip, shizuku_frame, shizuku_report, tc66_reply, um_reply

UM = {model.name: model for model in rdtech_um.MODELS}


def bit_flips(frame):
    return [flip(offset, 1 << bit)(frame) for offset in range(len(frame)) for bit in range(8)]


def reports(stream):
    return [each for payload in frames.split(stream)[0] if (each := frames.report(payload, 1))]


def test_a_real_um34c_reply_decodes_to_its_published_values():
    assert rdtech_um.decode(meter_frames.UM34C, UM["um34c"]) == pytest.approx((5.01, 0.142))


def test_the_um34c_checksum_covers_each_published_offset():
    for offset in [*meter_frames.UM34C_SUMMED, 129]:
        with pytest.raises(BadReply, match="damaged"):
            rdtech_um.decode(flip(offset)(meter_frames.UM34C), UM["um34c"])


@pytest.mark.parametrize(("name", "rounding_mw"), [("um24c", 11), ("um25c", 2), ("um34c", 11)])
def test_no_flipped_bit_moves_a_um_reading_beyond_rounding(name, rounding_mw):
    """At 5 V and 0.5 A, rounding is a step of each of the voltage, the current and the power."""
    for reply in bit_flips(um_reply(name, 5.0, 0.5)):
        try:
            volts, amps = rdtech_um.decode(reply, UM[name])
        except BadReply:
            continue
        assert round(abs(volts * amps * 1000 - 2500), 6) <= rounding_mw


@pytest.mark.parametrize("name", UM)
def test_rounding_never_gets_a_sound_um_reply_refused(name):
    draw = random.Random(1)
    for _ in range(2000):
        volts, amps = draw.uniform(0, 24), draw.uniform(0, 2) ** 2
        reading = rdtech_um.decode(um_reply(name, volts, amps), UM[name])
        assert reading == pytest.approx((volts, amps), abs=0.0051)


@pytest.mark.parametrize(
    ("name", "volts", "amps", "milliwatts"),
    [("um24c", 5.08, 0.166, 843), ("um24c", 5.11, 0.026, 132), ("um25c", 5.062, 0.1146, 580)],
)
def test_real_um_readings_pass_the_check_of_their_power(name, volts, amps, milliwatts):
    """The figures are from the READMEs of rfinnie/rdserialtool."""
    reply = um_reply(name, volts, amps)
    reply = reply[:6] + milliwatts.to_bytes(4, "big") + reply[10:]
    assert rdtech_um.decode(reply, UM[name]) == pytest.approx((volts, amps))


def test_another_um_model_is_named_and_not_misread_tenfold():
    with pytest.raises(MeterError, match="name it as um25c"):
        rdtech_um.decode(um_reply("um25c", 5.0, 0.1), UM["um24c"])


def test_a_real_tc66_reply_decodes_to_its_published_values():
    assert tc66.decode(meter_frames.TC66) == pytest.approx((5.1609, 0.0199))


def test_damage_to_any_byte_of_a_tc66_reply_is_refused():
    reply = tc66_reply(5.0, 0.1)
    for offset in range(len(reply)):
        with pytest.raises(BadReply):
            tc66.decode(flip(offset)(reply))


def test_shizuku_requests_are_the_published_bytes():
    assert frames.request(frames.STOP, 0) == meter_frames.CT3_STOP
    assert frames.request(0x0C, 0x0A) == meter_frames.CT3_RESET_TIMER


def test_shizuku_frames_may_be_split_anywhere():
    stream = shizuku_report(0xA5, 5.0, -0.25) + shizuku_report(0x5AA5, 5.5, 0.5)
    for cut in range(len(stream)):
        first, rest = frames.split(stream[:cut])
        second, rest = frames.split(rest + stream[cut:])
        decoded = [frames.report(payload, 1) for payload in first + second]
        assert (decoded, rest) == ([(0xA5, 5.0, -0.25), (0x5AA5, 5.5, 0.5)], b"")


def test_a_flipped_bit_or_a_cut_costs_only_its_own_shizuku_frame():
    frame, after = shizuku_report(1, 4.0, 1.0), shizuku_report(2, 5.0, 0.25) * 8
    for damaged in bit_flips(frame) + [frame[:size] for size in range(len(frame))]:
        assert reports(damaged + after) == [(2, 5.0, 0.25)] * 8


@pytest.mark.parametrize(
    "frame",
    [
        shizuku_report(1, math.nan, 0.1),
        shizuku_report(1, 5.0, math.inf),
        shizuku_report(1, 188.0, 0.1),
        shizuku_report(2**64 - 1, 5.0, 0.1),
        shizuku_report(1, 5.0, 0.1, request_id=9),
        shizuku_frame(bytes([4, 0, 1, 0, 0, 0])),
    ],
    ids=["nan", "infinite", "188 V", "endless time", "another request", "short"],
)
def test_a_sound_shizuku_frame_with_unbelievable_content_is_no_report(frame):
    [payload], _ = frames.split(frame)
    assert frames.report(payload, 1) is None
