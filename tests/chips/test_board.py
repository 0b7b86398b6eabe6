"""EspBoard's watchdog, sleep, clock and buses."""

import pytest

from sealnode.boards import pins


def test_the_watchdog_is_fed_through_an_outage_and_one_long_wait(chip):
    assert chip("""
station.down = 0, 210_000
board = boot()
run(board, 150_000)
board.sleep_ms(90_000)
show(station.isconnected(), board.now_ms(), World.now)
""") == [True, 240_000, 240_000]


def test_the_watchdog_outlasts_a_slow_call_but_not_a_hang(chip):
    assert chip("""
board = boot()
show(fault(advance, 45_000))
board.service()
show(fault(advance, 80_000))
""") == [None, "watchdog"]


def test_a_released_board_is_left_at_its_prompt(chip):
    assert chip("""
board = boot()
run(board, 1000)
board.release()
show(fault(advance, 12 * 3600_000), World.timers)
""") == [None, []]


@pytest.mark.parametrize("chip", ["esp8266"], indirect=True)
def test_the_esp8266_halts_while_it_waits_and_wakes_on_time(chip):
    *waits, halted = chip("""
board = boot()
for ms in (0, 2, 10, 11, 487, 10_000):
    before = World.now
    board.sleep_ms(ms)
    show(World.now - before)
show(World.halted)
""")
    assert waits == [0, 2, 10, 11, 487, 10_000]
    assert halted > 0.97 * sum(waits)


@pytest.mark.parametrize("chip", ["esp32"], indirect=True)
@pytest.mark.parametrize("peeks", [True, False])
def test_an_esp32_notices_a_reply_as_it_arrives(chip, peeks):
    *waits, spun_expecting, spun_idle = chip(f"""
from standins_esp32 import Select, Socket
if not {peeks}:
    del Socket.MSG_PEEK
board = boot()
board.timing_reply = True
for arrives, most in (3, 500), (3, 40), (217, 500), (1234, 2000), (999, 250):
    before, sock = World.now, Socket(arrives)
    show((board.ready(sock, False, most), World.now - before, sock.timeout_ms))
board.timing_reply, spun_ms = False, Select.spun_ms
board.ready(Socket(999), False, 250)
show(spun_ms, Select.spun_ms - spun_ms)
""")
    assert waits == [[True, 3, 0], [True, 3, 0], [True, 217, 0], [True, 1234, 0], [False, 250, 0]]
    assert spun_idle == 0
    if peeks:
        assert spun_expecting < 300


@pytest.mark.parametrize("chip", ["esp32"], indirect=True)
def test_a_reset_connection_ends_an_esp32s_wait_with_its_own_error(chip):
    assert chip("""
from standins_esp32 import Socket
board, sock = boot(), Socket(30, error=104)
board.timing_reply = True
show(fault(board.ready, sock, False, 500), sock.timeout_ms)
""") == [104, 0]


@pytest.mark.parametrize("chip", ["esp32"], indirect=True)
def test_an_esp32_tells_the_systems_memory_from_pythons(chip):
    assert (
        chip("""
from standins_esp32 import Esp32
from sealnode.boards import micropython
class Gc:  # py/modgc.c adds the system's largest block to what the heap has free
    def collect(): pass
    def mem_free(): return 9000 + max(region[2] for region in Esp32.idf_heap_info(4))
micropython.gc, board = Gc, boot()
for Esp32.psram in (), ((8_000_000, 7_000_000, 6_000_000, 0),):
    show(board.free_heap(), board.free_system())
""")
        == [9000, 34_000] * 2
    )


def test_the_clock_and_power_saving_follow_the_settings(chip):
    first, mode, changed, new_mode, again, refusal = chip("""
board = boot()
show(board.about(), World.power_mode)
other = 160 if ESP8266 else 80
board.configure({"cpu_mhz": other, "wifi_power_saving": False})
show(board.about(), World.power_mode)
board.configure({"cpu_mhz": None, "wifi_power_saving": True})
show(board.about(), fault(board.configure, {"cpu_mhz": 240, "wifi_power_saving": True}))
""")
    usual, other = (80, 160) if chip.name == "esp8266" else (160, 80)
    assert first.keys() == {"machine", "python", "cpu_mhz", "wifi_power_saving"}
    assert (first["machine"], first["cpu_mhz"], mode) == (chip.name, usual, "modem")
    assert (changed["cpu_mhz"], changed["wifi_power_saving"], new_mode) == (other, False, "awake")
    assert again == first
    lacking = "the esp8266 has no 240 MHz clock: change cpu_mhz"
    assert refusal == (lacking if chip.name == "esp8266" else None)


def test_sleeping_restarting_and_their_causes(chip):
    kept, minute, long, restart, *causes = chip("""
boot().write_rtc_memory(b"kept")
board = boot()
show(board.read_rtc_memory().decode())
show(fault(board.deep_sleep, 60_000), fault(board.deep_sleep, 4_300_000))
show(fault(board.restart))
for World.cause in range(7):
    show(board.reset_cause())
""")
    assert (kept, minute, restart) == ("kept", 60_000, "reset")
    named = {number: cause for number, cause in enumerate(causes) if cause != "reset"}
    if chip.name == "esp8266":
        assert long == 4_294_967  # unclamped, it would wrap to 5 s
        assert named == {0: "power", 1: "watchdog", 3: "watchdog", 5: "deep sleep"}
    else:
        assert long == 4_300_000
        assert named == {1: "power", 3: "watchdog", 4: "deep sleep"}


@pytest.mark.parametrize("chip", ["esp32"], indirect=True)
def test_a_chip_is_known_by_the_names_that_stock_boards_give_it(chip):
    assert chip("""
from sealnode.boards import esp
class System:
    class implementation: pass
esp.sys = System
for name in ("ESP8266", "ESP32", "ESP32-PICO-D4", "ESP32S3", "ESP32-S3-FH4R2", "ESP32-C3FH4"):
    System.implementation._machine = "A board with " + name
    show(esp.chip_name())
""") == ["esp8266", "esp32", "esp32", "esp32s3", "esp32s3", "esp32c3"]


def read(chip, settings, address, wiring, stranger=None):
    """The driver's reading of the register model over these wires, or its fault."""
    return chip(f"""
from sealnode.bme280 import BME280
from sealnode.simulation.chip import Chip
World.sensor = Chip(lambda: (-525, 48_200, 1_003_210))
World.address, World.wiring, World.stranger = {address}, {tuple(wiring)}, {stranger}
board = boot(**{settings})
if text := fault(lambda: show(BME280(board.bus(), board.sleep_ms).read())):
    show(text)
""")[0]


READING = pytest.approx([-525, 48_200, 1_003_210], abs=6)


@pytest.mark.parametrize("address", [0x76, 0x77])
def test_i2c_finds_the_sensor_at_either_address(chip, address):
    wired = pins.defaults(chip.name)
    assert read(chip, {}, address, [wired["sda"], wired["scl"]]) == READING


def test_i2c_passes_over_another_chip_and_keeps_to_a_chosen_address(chip):
    wiring = list(map(pins.defaults(chip.name).get, ["sda", "scl"]))
    assert read(chip, {}, 0x77, wiring, stranger=0x76) == READING
    assert read(chip, {"i2c_address": 0x77}, 0x77, wiring, stranger=0x76) == READING
    assert "chip id 0x61" in read(chip, {}, None, wiring, stranger=0x76)
    assert "nothing answers at 0x77:" in read(chip, {"i2c_address": 0x77}, 0x76, wiring)


def test_spi_reads_the_sensor_with_one_pin_moved(chip):
    wired = pins.defaults(chip.name)
    wiring = [wired["sck"], wired["mosi"], wired["miso"], 2]
    assert read(chip, {"bus": "spi", "pins": {"cs": 2}}, None, wiring) == READING
    assert "check the wiring" in read(chip, {"bus": "spi"}, None, wiring)


def test_wrong_wiring_is_explained_and_only_simulation_has_no_bus(chip):
    assert "SDA on GPIO 2 and" in read(chip, {"pins": {"sda": 2}}, 0x76, [0, 0])
    assert "correct pins" in read(chip, {"pins": {"sda": 48}}, 0x76, [0, 0])
    assert chip("show(boot(bus='simulated').bus())") == [None]
