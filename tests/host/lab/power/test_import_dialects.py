"""Logs in the shapes of particular instruments. Each is the same ramp: 2 J and 0.4 C."""

import json
import warnings
from csv import DictReader

import pytest
import typer

from sealmote.cli import power_import
from sealmote.lab.power import energy, store
from sealmote.lab.power.logs import dialects, spool
from sealmote.support.errors import UserError

APP = typer.Typer()
APP.command()(power_import.import_log)
WH, AH = pytest.approx(2 / 3600), pytest.approx(0.4 / 3600)
OTII = '"Timestamp","Value"\n'
KEITHLEY = "Style,Standard\nCount,5\nReading,Unit,Range Digits,Relative Time\n"


@pytest.fixture
def run(home, tmp_path, capsys):
    def run(content, *options, name="log.csv"):
        path = tmp_path / name
        if content is not None:
            path.write_text(content)
        APP([str(path), "--home", str(home.folder), "--json", *options], standalone_mode=False)
        return json.loads(capsys.readouterr().out)

    return run


def test_the_reference_logs_give_their_energy(run, reference):
    folder = reference / "data/meters/unread"
    expected = list(DictReader((folder / "expected.csv").read_text().splitlines()))
    assert len(expected) == 5
    for row in expected:
        options = ["--volts", "5"] if "keithley" in row["file"] else []
        result = run(None, *options, name=folder / row["file"])
        assert result["wh"] == pytest.approx(float(row["wh"]), rel=1e-6), row["file"]
        assert not result["unreadable_rows"] + result["backward_times"]


def test_power_alone_gives_energy_and_no_charge(run, home):
    log = "Time (s),Main Avg Power (mW)\n0,500\n1,1000\n2,1500\n"
    result = run(log)
    assert (result["wh"], result["ah"], result["bridged_ah"]) == (WH, None, None)
    with store.reading(home.power_file) as db:
        assert store.summaries(db)[0]["ah"] is None
        total = energy.by_interval(db, energy.recordings(db), [0, 2_000_000]).between(0, 2_000_000)
    assert (total.joules, total.ah) == (pytest.approx(2), None)
    result = run(log, "--volts", "5")
    assert (result["wh"], result["ah"], result["outcome"]) == (WH, AH, "replaced")


@pytest.mark.parametrize(
    ("log", "options"),
    [
        ("t (s),U (V),P (W)\n0,5,0.5\n1,5,1\n2,5,1.5\n", []),
        ("0,5,500\n1,5,1000\n2,5,1500\n", ["--time", "1:s", "--voltage", "2:V", "--power", "3:mW"]),
        ("time_s,busvoltage,shuntvoltage,current_mA\n0,5,10,100\n1,5,20,200\n2,5,30,300\n", []),
        (
            "Time (s),Main Max Current (A),Main Avg Current (A),Main Min Current (A),Voltage (V)\n"
            "0,1,0.1,0,5\n1,1,0.2,0,5\n2,1,0.3,0,5\n",
            [],
        ),
        (
            "Time (s),Current (mA),Voltage (V)\n"
            "0,00,100,0,5,00\n1,00,200,0,5,00\n2,00,300,0,5,00\n",
            [],
        ),
    ],
    ids=["power and voltage", "named power", "busvoltage", "extremes", "unquoted commas"],
)
def test_other_columns_give_the_same_ramp(run, log, options):
    result = run(log, *options)
    assert (result["wh"], result["ah"]) == (WH, AH)


@pytest.mark.parametrize("oldest", range(5))
def test_a_ring_buffer_is_read_from_its_oldest_row(run, oldest, monkeypatch):
    monkeypatch.setattr(spool, "_CHUNK", 3)
    rows = [f"{0.1 + n / 20:.2f},Amp DC,1,{7 + n / 2}\n" for n in range(5)]
    result = run(KEITHLEY + "".join(rows[-oldest:] + rows[:-oldest]), "--volts", "5")
    assert (result["wh"], result["ah"], result["backward_times"]) == (WH, AH, 0)


def test_a_timer_that_restarts_is_no_ring_buffer(run):
    rows = "".join(f"{at},5,0.1\n" for at in (100, 101, 102, 103, 0, 1))
    assert run("t (s),U (V),I (A)\n" + rows)["backward_times"] == 2


def test_a_buffer_of_volts_is_not_taken_for_amperes(run):
    with pytest.raises(UserError, match="Volt DC"):
        run(KEITHLEY + "".join(f"5,Volt DC,1,{at}\n" for at in range(4)), "--volts", "5")


def test_a_voltage_in_a_second_file_is_interpolated(run, tmp_path, monkeypatch):
    monkeypatch.setattr(dialects, "_CHUNK_ROWS", 2)
    currents = OTII + "".join(f"{at / 2},0.2\n" for at in range(9))
    with pytest.raises(UserError, match="--volts"):
        run(currents, name="Main current - Arc.csv")
    (tmp_path / "Main voltage - Arc.csv").write_text(OTII + "0,1\n1,2\n2,3\n3,4\n4,5\n")
    assert run(currents, name="Main current - Arc.csv")["wh"] == pytest.approx(2.4 / 3600)
    with pytest.raises(UserError, match="import 'Main current - Arc"):
        run(None, name="Main voltage - Arc.csv")
    (tmp_path / "Main voltage - Arc.csv").write_text(OTII + "0,1\n1,2\n2,3\n")
    assert run(currents, name="Main current - Arc.csv")["unreadable_rows"] == 2


@pytest.mark.parametrize(
    ("log", "message"),
    [
        ("Time,Current\n0,1\n1,2\n", "--time s .* --volts 3.3.* --current A"),
        ("t (s),U (V),I (A)\n0,5,\n1,5,\n2,5,\n", "its current, column 3 'I .A.', is empty"),
        ("t (s),U (V),Max Current (A)\n0,5,1\n1,5,2\n", "no current column"),
        ("t (s),U (V),I (A)\n0,5,100,7,8,9\n1,5,20,7,8,90\n2,5,3,70,8,9\n", "more cells"),
    ],
)
def test_what_a_log_leaves_open_is_named_in_one_line(run, log, message):
    with pytest.raises(UserError, match=message):
        run(log)


def test_a_huge_number_is_left_out_with_no_warning_from_numpy(run):
    with warnings.catch_warnings(action="error"):
        result = run(
            "t (s),voltage,current,P (W)\n0,5,.1,.5\n1,5,.2,1\n1.5,5,1e308,1e308\n2,5,.3,1.5\n"
        )
    assert (result["wh"], result["unreadable_rows"]) == (WH, 1)
