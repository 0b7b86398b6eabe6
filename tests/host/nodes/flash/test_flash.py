"""`sealmote flash` and the real mpremote, against the emulated board on a pseudo-terminal."""

import json
import os
import pty
import subprocess
import time
from dataclasses import replace
from pathlib import Path

import pytest

from sealmote.home.folder import Home
from sealmote.home.manifests import Place, Target
from sealmote.home.settings import NodeSettings, Updates
from sealmote.lab.bench.primitives import jobs
from sealmote.nodes.flash import (
    board,
    esptool,
    first_reading,
    flow,
    handover,
    images,
    install,
    library,
    network,
    ports,
)
from sealmote.nodes.flash.dialogue import Dialogue
from sealmote.nodes.flash.own_program import OwnProgram
from sealmote.nodes.flash.remote import Remote, Unanswered
from sealmote.nodes.flash.request import Request
from sealmote.store import database
from sealmote.support.errors import UserError
from support.commands import (
    Serve,
    command,
    eventually,
    fixed_ports,
    refusal,
    report,
    run,
)
from support.plugged import Plugged

PASSWORD = "correct horse battery"
BOARD = Target(Place.BOARD, Updates.ALL, lab=False)
OUR_MAIN = {"main.py": board.MAIN}
# Whole blocks first, and then entries, for which littlefs gives another error.
FILL = """\
try:
    with open("log", "wb") as file:
        while True:
            file.write(bytes(4096))
            file.flush()
except OSError:
    pass
for length in (100, 1):
    try:
        for number in range(9999):
            open("x" * length + str(number), "w").close()
    except OSError:
        pass
try:
    open("counters-2.json.put", "w").close()
except OSError as error:
    answer(error.errno)
"""
STOCK_C3 = board.Survey("esp32", 11 << 10 | 3 << 8 | 6, {}, None, False, None, None)


@pytest.fixture
def plugged(tmp_path, stack):
    return stack.enter_context(Plugged(tmp_path))


@pytest.fixture
def home(tmp_path):
    home = Home.create(tmp_path / "home", fixed_ports() + '[network]\naddress = "127.0.0.1"\n')
    return edit(home, "[network]\n", '[network]\nwifi_ssid = "loft"\n', PASSWORD)


def edit(home, old, new, password=None):
    home.settings_file.write_text(home.settings_file.read_text().replace(old, new))
    if password:
        (home.folder / "secrets.toml").write_text(f'wifi_password = "{password}"\n')
    return home


def flash(home, plugged, name="attic", yes=False, **changes):
    request = replace(Request(name, plugged.port, None, True, None), **changes)
    return flow.flash(home, request, Dialogue(yes))


def on_board(plugged, name):
    return Remote(plugged.port).ask(f"answer(open({name!r}).read())")


def keys(home):
    return [(key.generation, key.holder) for key in home.key_file("attic").keys]


def boots(home, generation):
    with database.reading(home.store_file) as db:
        query = "SELECT count(*) FROM boots WHERE generation = ? AND stored"
        return db.execute(query, (generation,)).fetchone()[0]


def snapshot(home):
    return {path: path.is_file() and path.read_bytes() for path in home.folder.rglob("*")}


def test_one_command_enrols_provisions_and_hosts_until_the_first_reading(home, plugged):
    result = run(home, "flash", "attic", "--port", plugged.port, "--keep-firmware", "--json")
    assert result.returncode == 0, result.stderr
    flashed = json.loads(result.stdout)
    assert (flashed["sensor"], flashed["generation"]) == ("simulated", 1)
    assert 800 < flashed["reading"]["pressure_hpa"] < 1100
    assert keys(home) == [(1, "board")]
    assert not home.is_served()
    node = json.loads(on_board(plugged, "node.json"))
    assert (node["wifi_ssid"], node["wifi_password"]) == ("loft", PASSWORD)
    assert node["key"] == home.key_file("attic").keys[0].secret.hex()
    for secret in (PASSWORD, node["key"], node["seed"]):
        assert secret not in result.stdout + result.stderr


def test_a_running_node_keeps_its_key_through_failures_and_then_changes_it(
    home, plugged, stack, monkeypatch
):
    stack.enter_context(Serve(home))
    flash(home, plugged)
    old = home.key_file("attic").keys

    plugged.garble = (b"loft", b"left")
    with pytest.raises(UserError, match="damaged on their way"):
        flash(home, plugged)
    plugged.garble = None
    assert home.key_file("attic").keys == old
    eventually(lambda: boots(home, 1) == 2)

    def unplugged(*_):
        raise UserError("unplugged")

    with monkeypatch.context() as patch:
        patch.setattr(board, "switch", unplugged)
        with pytest.raises(UserError, match="unplugged"):
            flash(home, plugged)
    assert keys(home) == [(1, "board"), (3, "board")]
    eventually(lambda: boots(home, 1) == 3)

    children, popen = [], subprocess.Popen.__init__

    def recorded(self, words, **options):
        children.append((words, options.get("env")))
        popen(self, words, **options)

    monkeypatch.setattr(subprocess.Popen, "__init__", recorded)
    assert flash(home, plugged)["serving"]
    assert keys(home) == [(4, "board")]
    node = json.loads(on_board(plugged, "node.json"))
    assert "node.json.put" in str(children)
    for secret in (PASSWORD, node["key"], node["seed"]):
        assert secret not in str(children)
    files = Remote(plugged.port).ask("import os\nanswer(os.listdir())")
    assert [name for name in files if "counters" in name] == ["counters-4.json"]

    with pytest.raises(UserError, match=r"is the node attic.*--yes"):
        flash(home, plugged, "cellar")
    assert "cellar" not in home.settings().nodes


def test_a_port_that_leaves_in_each_step_is_followed(home, plugged, monkeypatch):
    monkeypatch.setattr(ports.list_ports, "comports", plugged.comports)
    # At the first knock, in mpremote's greeting, in a copy, and as the node is started.
    plugged.leave_at = [b"\x03\x02", b"\r\x01", b"wifi_ssid", b"import reset"]
    flashed = flash(home, plugged)
    assert (plugged.leave_at, flashed["port"]) == ([], plugged.names[4])
    assert keys(home) == [(1, "board")]
    assert boots(home, 1) == 1


def test_a_full_board_is_called_full_and_keeps_its_key(home, plugged):
    home.add_node("attic", {})
    remote = Remote(plugged.port)
    handover.give_key(home, "attic", remote, None, "127.0.0.1", {}, OUR_MAIN, BOARD)
    listing = "import os\nanswer(sorted(os.listdir()))"
    assert remote.ask(FILL, 120) == 36
    before = remote.ask(listing)
    with pytest.raises(UserError, match="filesystem is full"):
        handover.give_key(home, "attic", remote, 1, "127.0.0.1", {}, OUR_MAIN, BOARD)
    assert keys(home) == [(1, "board")]
    assert remote.ask(listing) == before


@pytest.mark.parametrize(
    ("last", "patience_s", "cause"),
    [
        ("stopped: the filesystem is full", 120, "but has stopped: the filesystem is full$"),
        ("crash: MemoryError: no room", 3, "in 3 s; it says: crash: MemoryError: no room$"),
    ],
)
def test_the_board_is_heard_while_its_reading_is_awaited(
    home, plugged, monkeypatch, capsys, last, patience_s, cause
):
    monkeypatch.setattr(first_reading, "_PATIENCE_S", patience_s)
    main = f"print('hello')\nprint('\\x1b[2J')\nprint('hello')\nprint({last!r})\n"
    Remote(plugged.port).copy({"main.py": main.encode()})
    with Remote(plugged.port).restarted() as console, pytest.raises(UserError, match=cause):
        first_reading.wait(home, "attic", 1, "here", console, Dialogue(False))
    said = capsys.readouterr().err
    assert said.count("  attic: hello\n") == 1
    assert "\x1b" not in said


def test_a_node_that_gives_up_ends_the_wait_with_its_reason(home, plugged, monkeypatch):
    monkeypatch.setattr(handover.counters, "encode", lambda **_: b"damaged")
    with pytest.raises(UserError, match=r"has stopped: counters-1\.json is missing or damaged"):
        flash(home, plugged)


def test_a_backlog_that_cannot_fit_leaves_the_key_alone(home, plugged):
    home.add_node("attic", {"backlog": 5000})
    with pytest.raises(UserError, match="does not fit an ESP8266"):
        flash(home, plugged)
    assert keys(home) == [(1, "")]
    assert b"node.json.put" not in plugged.received


def test_a_board_that_can_reset_is_reset_to_start_its_node(plugged):
    remote = Remote(plugged.port)
    remote.copy({"machine.py": b"def reset(): print('rst:0xc')", "main.py": b""})
    with remote.restarted() as console:
        assert "rst:0xc" in console.lines(60)


def test_a_new_key_never_shares_the_counters_of_the_one_on_the_board(home, plugged):
    home.add_node("attic", {})
    assert (
        handover.give_key(
            home, "attic", Remote(plugged.port), 1, "127.0.0.1", {}, OUR_MAIN, BOARD
        ).generation
        == 2
    )
    assert keys(home) == [(2, "board")]


def test_only_a_board_without_our_firmware_is_erased_and_only_when_allowed(
    home, plugged, monkeypatch
):
    done = []
    monkeypatch.setattr(esptool, "identify", lambda _: esptool.Chip("ESP8266", 4 << 20))
    monkeypatch.setattr(images, "obtain", lambda *_: Path("image.bin"))
    monkeypatch.setattr(esptool, "erase", lambda *_: done.append("erase"))
    monkeypatch.setattr(esptool, "write", lambda *_: done.append("write"))
    assert flash(home, plugged, keep_firmware=False)["sensor"] == "simulated"
    assert done == ["write"]

    stock = replace(STOCK_C3, modules={"sealnode": None}, foreign_main=True)
    monkeypatch.setattr(board, "survey", lambda _: stock)
    Remote(plugged.port).copy({"main.py": (mine := b"import sealnode  # mine")})
    with pytest.raises(UserError, match=r"erasing the board destroys.*--yes"):
        flash(home, plugged, keep_firmware=False)
    assert done == ["write"]
    request = Request("attic", None, None, False, None)
    program = OwnProgram(home, "attic", dialogue := Dialogue(True))
    install._write_firmware(request, NodeSettings(), _Impatient(plugged.port), dialogue, program)
    assert done == ["write", "erase", "write"]
    assert program.files() == {"main.py": mine}
    assert (home.node_folder("attic") / "main.py.saved").read_bytes() == mine


class _Impatient(Remote):
    def interrupt(self, *_, **__):
        super().interrupt()


def test_a_dry_run_changes_nothing_and_warns_of_loopback(home, plugged):
    before = snapshot(edit(home, '"127.0.0.1"', '"home.example"'))
    result = run(home, "flash", "attic", "--port", plugged.port, "--dry-run")
    assert "- enrol attic\n" in result.stdout
    assert "loopback only" in result.stderr
    assert snapshot(home) == before
    assert plugged.received == b""


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["Attic"], "cannot be a node's name"),
        (["attic", "--image", "absent.bin"], "absent.bin is not a file"),
        (["attic", "--build", "--keep-firmware"], "--build makes the firmware"),
        (["attic"], "set wifi_ssid"),
    ],
)
def test_mistakes_are_refused_before_the_board_is_touched(home, plugged, words, cause):
    (home.folder / "secrets.toml").unlink()
    assert cause in refusal(home, "flash", *words, "--port", plugged.port, stdin=subprocess.DEVNULL)
    assert plugged.received == b""


def test_wifi_is_asked_for_without_echo_and_saved(home, plugged):
    (home.folder / "secrets.toml").unlink()
    edit(home, 'wifi_ssid = "loft"\n', "")
    master, slave = pty.openpty()
    words = command(home, "flash", "attic", "--port", plugged.port, "--keep-firmware")
    terminal = {"stdin": slave, "stdout": slave, "stderr": slave, "start_new_session": True}
    screen = b""
    with subprocess.Popen(words, **terminal) as process:
        for cue, answer in [(b"GHz)", "shed"), (b"password", PASSWORD), (b"board?", "y")]:
            while cue not in screen:
                screen += os.read(master, 1000)
            time.sleep(0.3)
            os.write(master, answer.encode() + b"\n")
        eventually((home.folder / "secrets.toml").exists)
        process.terminate()
    os.close(master)
    os.close(slave)
    assert b"shed" in screen
    assert PASSWORD.encode() not in screen
    assert network.wifi(home, Dialogue(False)) == {"wifi_ssid": "shed", "wifi_password": PASSWORD}
    assert (home.folder / "secrets.toml").stat().st_mode & 0o777 == 0o600


def test_a_board_that_never_answers_is_given_up(tmp_path):
    with Plugged(tmp_path, boot_s=1000) as deaf, pytest.raises(Unanswered, match="reset button"):
        Remote(deaf.port).interrupt(patience_s=1)


def test_mpremote_is_tried_again_when_the_board_misses_it(plugged):
    plugged.lose_once = b"\r\x01"  # the request for the raw REPL
    assert Remote(plugged.port).ask("answer(6 * 7)", patience_s=4) == 42
    assert plugged.lose_once is None


def test_stock_firmware_gets_the_module_and_the_node(tmp_path, plugged):
    stock = replace(STOCK_C3, modules={"sealcrypto": None, "sealnode": "file"})
    module = tmp_path / "sealcrypto.mpy"
    module.write_bytes(b"M\x06" + bytes([11 << 2 | 3, 31]) + bytes(range(256)))
    files = library.missing_files(stock, module, frozenset())
    assert {"lib/sealcrypto.mpy", "lib/sealnode/links/mqtt.mpy"} < set(files)
    assert not [name for name in files if "cpython" in name or "paho" in name]
    some = {name: files[name] for name in ("lib/sealcrypto.mpy", "lib/sealnode/links/guard.mpy")}
    board.stage(Remote(plugged.port), some)
    board.switch(Remote(plugged.port), some)
    copied = Remote(plugged.port).ask(
        "answer(list(open('lib/sealnode/links/guard.mpy', 'rb').read()))"
    )
    assert bytes(copied) == some.popitem()[1]

    with pytest.raises(UserError, match="build it for xtensawin"):
        library.missing_files(replace(stock, mpy=10 << 10 | 3 << 8 | 6), module, frozenset())
    with pytest.raises(UserError, match="leave out --keep-firmware"):
        library.missing_files(replace(stock, platform="esp8266"), module, frozenset())


def test_kept_firmware_without_the_lab_is_refused_to_a_lab_node(home, plugged, monkeypatch):
    home.add_node("attic", {"lab": True})
    whole = board.survey(Remote(plugged.port))
    assert whole.built_in("sealnode.classic")
    homes = replace(whole, modules=whole.modules | {"sealnode.classic": None})
    monkeypatch.setattr(board, "survey", lambda remote: homes)
    with pytest.raises(UserError, match="attic's settings need lab code"):
        flash(home, plugged)
    assert keys(home) == [(1, "")]
    assert Remote(plugged.port).ask("import os\nanswer(os.listdir())") == []


def test_the_address_is_that_of_the_route():
    assert network.address_towards("127.0.0.1") == "127.0.0.1"


def test_bench_times_every_job_on_the_board(plugged):
    rows = report(None, "bench", "primitives", "--port", plugged.port)
    assert [row["job"] for row in rows] == list(jobs.JOBS)
    assert {row["timing"] for row in rows} == {"emulated"}
    assert all(row["microseconds"] > 0 for row in rows)


def test_an_app_is_carried_to_the_board(home, plugged):
    (home.folder / "attic.py").write_text("def setup(node): node.sensor('level', lambda: 7)")
    home.add_node("attic", {"app": "attic.py", "bme280": False})
    assert flash(home, plugged)["reading"]["level"] == 7


def test_a_main_py_that_connects_is_left_alone(home, plugged):
    program = "import sealnode\nn = sealnode.connect()\nn.sensor('level', lambda: 8)\nn.run()\n"
    Remote(plugged.port).copy({"main.py": program.encode()})
    assert flash(home, plugged)["reading"]["level"] == 8
    assert on_board(plugged, "main.py") == program


def test_another_main_py_is_set_aside(home, plugged):
    Remote(plugged.port).copy({"main.py": b"mine = 1\n" * 200})
    flash(home, plugged, yes=True)
    assert on_board(plugged, "main_before_sealmote.py") == "mine = 1\n" * 200
