"""What a wake costs the timed ESP8266, and the battery life that follows. All of it is modelled."""

import ast
import asyncio
import subprocess
import tempfile
from pathlib import Path
from statistics import median

from sealmote.home.folder import Home
from sealmote.home.runtimes import Runtime
from sealmote.nodes import launch
from sealmote.serve import hosting

# The currents are the datasheet's. The two times are our assumptions.
_SLEEP_MA, _RADIO_OFF_MA, _RECEIVE_MA = 0.02, 15, 56
_BOOT_S, _JOIN_S = 0.3, 1.7
_INTERVAL_S, _BATTERY_MAH, _SEND_EVERY = 300, 2000, 10

# A chip imports all again at each wake, and keeps only the RTC's memory.
PROBE = """
import time
began = time.ticks_us()
from sealnode import settings, start, suite
given = settings.chosen()
suite.load(given)
board = start.find_board(given)
board.write_rtc_memory(%r)
board.deep_sleep = lambda ms: None
start.run_boot(given, board)
print((time.ticks_diff(time.ticks_us(), began), board.read_rtc_memory()))
"""


def wakes_s(home: Home, curve: str) -> tuple[float, float]:
    """One that only reads, and one that sends."""
    home.add_node(curve, {"deep_sleep": True, "send_every": _SEND_EVERY, "curve": curve})
    folder, command = launch.prepare(home, curve, Runtime.ESP8266_TIMED, launch.Limits())
    kept, times = b"", []
    for _ in range(2 * _SEND_EVERY + 1):
        printed = subprocess.check_output([*command, "-c", PROBE % kept], cwd=folder, text=True)
        us, kept = ast.literal_eval(printed.splitlines()[-1])
        times.append(us / 1e6)
    return median(times), median(times[_SEND_EVERY::_SEND_EVERY])


async def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        home = Home.create(Path(folder), "[serve]\nhttp_port = 0\nmqtt_port = 0\n")
        async with hosting(home, home.settings().serve):
            for curve in "x25519", "x25519-mlkem768":
                quiet_s, sending_s = await asyncio.to_thread(wakes_s, home, curve)
                quiet_mas = (_BOOT_S + quiet_s) * _RADIO_OFF_MA
                sending_mas = (_BOOT_S + _JOIN_S + sending_s) * _RECEIVE_MA
                print(
                    f"{curve}: a wake that reads takes {1000 * quiet_s:.0f} ms and {quiet_mas:.1f}"
                    f" mAs, and one that sends {1000 * sending_s:.0f} ms and {sending_mas:.0f} mAs"
                )
                for every in 1, _SEND_EVERY:
                    wake_mas = (sending_mas + (every - 1) * quiet_mas) / every
                    days = _BATTERY_MAH / (_SLEEP_MA + wake_mas / _INTERVAL_S) / 24
                    print(f"  send_every = {every}: {days:,.0f} days (modelled)")


if __name__ == "__main__":
    asyncio.run(main())
