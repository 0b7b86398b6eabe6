"""The emulated ESP8266 whose clock follows modelled cycles."""

import os
import signal
import subprocess
import time

from sealmote.home.runtimes import Runtime

WORK = """
import sealcrypto, time
print("ready")
began = time.ticks_us()
for _ in range(25):
    sealcrypto.x25519(bytes(32), bytes([9]) + bytes(31))
print(time.ticks_diff(time.ticks_us(), began))
"""


def work(stall_s):
    """Gives its own time for the work, the host's, and what it warned of."""
    command = [Runtime.ESP8266_TIMED.program(), "-c", WORK]
    began = time.monotonic()
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as board:
        board.stdout.readline()
        os.kill(board.pid, signal.SIGSTOP)
        time.sleep(stall_s)
        os.kill(board.pid, signal.SIGCONT)
        printed, warned = board.communicate()
    return int(printed) / 1e6, time.monotonic() - began, warned


def test_a_timing_is_the_chips_whatever_the_host_does_and_lagging_is_told():
    (modelled_s, host_s, _), (stalled_s, _, warned) = work(0), work(2)
    assert 25 * 0.040 < modelled_s < 25 * 0.042
    assert abs(modelled_s - stalled_s) < 1e-4
    assert host_s >= modelled_s  # it never runs ahead
    assert warned.startswith("warning: this computer took")
