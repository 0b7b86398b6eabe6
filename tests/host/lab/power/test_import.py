import json
import struct
from csv import DictReader
from datetime import UTC, datetime, timedelta

import pytest
import typer

from sealmote.cli import power_import
from sealmote.lab.power import store
from sealmote.lab.power.logs import importing, spool, table
from sealmote.store import database
from sealmote.support.errors import UserError

APP = typer.Typer()
APP.command()(power_import.import_log)

HEADER = "time_s,voltage_v,current_a\n"
# 5 V for 2 s, while the current rises from 0.1 A to 0.3 A: 0.4 C and 2 J
RAMP = "0,5.0,0.1\n1,5.0,0.2\n2,5.0,0.3\n"


def ramp(*times, header="Time,Voltage (V),Current (A)\n"):
    return header + "".join(f"{at},5,0.{n}\n" for n, at in enumerate(times, 1))


@pytest.fixture
def run(home, tmp_path, capsys):
    def run(content, *options, name="log.csv", as_json=True):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        words = [str(path), "--home", str(home.folder), *options, *["--json"] * as_json]
        APP(words, standalone_mode=False)
        printed = capsys.readouterr().out
        return json.loads(printed) if as_json else printed

    return run


def stored(home):
    query = """SELECT node, aligned, min(started_at), round(sum(joules), 6)
        FROM recordings JOIN bins ON recording_id = id GROUP BY id"""
    with store.reading(home.power_file) as db:
        return db.execute(query).fetchall()


def test_the_reference_logs_give_their_figures(run, reference):
    options = {
        "logs/ppk2_power_on.csv": ["--volts", "3.3"],
        "made/no_header.csv": ["--time", "1:s", "--voltage", "2:V", "--current", "3:A"],
    }
    expected = list(DictReader((reference / "data/meters/expected.csv").read_text().splitlines()))
    assert len(expected) >= 9
    for row in expected:
        name = row["file"]
        result = run((reference / "data/meters" / name).read_bytes(), *options.get(name, []))
        broken = name in ("frames/km003c_adc.csv", "logs/fnirsi_logger_idle.txt")
        assert bool(result["gaps"] or result["backward_times"]) == broken
        for key in ("rows", "duration_s", "wh", "ah"):
            ours = result[f"bridged_{key}" if broken and key in ("wh", "ah") else key]
            assert ours == pytest.approx(abs(float(row[key])), rel=1e-3, abs=0), (name, key)


MICRO = "t (ms);U (mV);I (\u00b5A)\n0;5000;100000\n1000;5000;200000\n2000;5000;300000\n"
FORMS = {
    "german": "Strom, Spannung, Zeit\r\n\r\nZeit (s);Spannung (V);Strom (A)\r\n"
    + RAMP.replace(",", ";").replace(".", ",")
    + ";;\r\n",
    **{each: MICRO.encode(each) for each in ("utf-8-sig", "cp1252", "utf-16", "utf-16-be")},
    "tabs": (HEADER + RAMP).replace(",", "\t"),
    "old mac": (HEADER + RAMP).replace("\n", "\r"),
    "spaces": "Time (s)  Voltage (V)  Current (A)\n" + RAMP.replace(",", "   "),
    "metadata": "Voltage range,20\nRate,1\n" + HEADER + RAMP,
    "dated title": "Started,2026-03-02,09:15\n" + HEADER + RAMP,
    "wide digits": HEADER + RAMP.replace("5", "\uff15") + "# the end\n",
    "units row": "Time,Voltage,Current\ns,V,A\n" + RAMP,
    "some units in a row": HEADER + ",V,-\n" + RAMP,
    "units in cells": "Time,Voltage,Current\n0 s,5 V,100 mA\n1 s,5 V,200mA\n2 s,5 V,0.3 A\n",
    "thousands": 'time_ms,mV,uA\n0,"5,000.0",1e5\n"1,000","5,000.0",2e5\n"2,000",5000,3e5\n',
    "other volts": "time_s,D+ (V),Vbus (V),Amps\n0,1,5,0.1\n1,1,5,0.2\n2,1,5,0.3\n",
    "by power": "time_s,Volt,Current,Power (W)\n0,5,100,0.5\n1,5,200,1\n2,5,300,1.5\n",
    "negative": HEADER + RAMP.replace(",0.", ",-0."),
    "newest first": HEADER + "".join(reversed(RAMP.splitlines(keepends=True))),
    "header again": HEADER + RAMP.replace("\n", "\n" + HEADER, 1),
    "trailing separator": HEADER + RAMP.replace("\n", ",\n"),
    "epoch": ramp(1772442900000, 1772442901000, 1772442902000),
    "midnight": ramp("23:59:59", "00:00:00", "00:00:01"),
    "twelve hours": ramp(
        *(f"3/25/2026 {t}" for t in ("11:59:59 AM", "12:00:00 PM", "12:00:01 PM"))
    ),
    "named month": ramp(*(f"2 March 26 09:15:0{s} UTC+01" for s in range(3))),
    "cut by a power failure": HEADER + RAMP + "# " + "\0" * 512,
    "ended by DOS": HEADER + RAMP + "\x1a",
    # In the shapes of the FNIRSI logger, um34c, and a logger that pads its cells
    "fnirsi logger": "\ntimestamp sample_in_packet voltage_V current_A dp_V dn_V energy_Ws\n"
    + "".join(f"177244290{n}.775 {n} 5.00000 0.{n + 1}0000 1.2 1.0 0.0\n" for n in range(3)),
    "um34c": "timestamp,voltage,current,power,dataline_plus,resistence,mode_name\n"
    + "".join(f"177244290{n}385,5,0.{n},{n / 2},0,50,DCP1.5A\n" for n in (1, 2, 3)),
    "padded iso": "Timestamp,Run,Volt,Current,Power,Temp\n"
    + "".join(f'2026-03-02T09:15:0{n}.000000,"b",    5,0.{n},{n / 2},21\n' for n in (1, 2, 3)),
    "date apart": ramp(*(f"02.03.2026,09:15:0{s}" for s in range(3)), header="Date,Time,V,A\n"),
}


@pytest.mark.parametrize("form", FORMS)
def test_ordinary_forms_give_the_same_totals(run, form):
    result = run(FORMS[form])
    assert (result["rows"], result["duration_s"], result["unreadable_rows"]) == (3, 2, 0)
    assert (result["wh"] * 3600, result["ah"] * 3600) == pytest.approx((2, 0.4))


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (RAMP, "--time 1:s --voltage 2:V --current 3:A"),
        ("time_s,current_a\n0,0.1\n1,0.2\n2,0.3\n", "--volts 5"),
        ("Timestamp(ms),Current(uA),Logic\n0,1e5,0\n1000,2e5,0\n2000,3e5,0\n", "--volts 5"),
        ("time_s,voltage_v,Current\n" + RAMP, "--current A"),
        ("time_s,voltage_v,Current (?A)\n" + RAMP, "--current A"),
        ("time_s,voltage_v,Current (0.1 mA)\n" + RAMP, "--current A"),
        ("s Bus V A\n" + RAMP.replace(",", " "), "--time 1:s --voltage 2:V --current 3:A"),
        ("time,voltage_v,current_a\n" + RAMP, "--time s"),
        ("V,A\n5,0.1\n5,0.2\n5,0.3\n", "--interval 1"),
        ("s,V,I1 (A),I2 (A)\n" + RAMP.replace("\n", ",0\n"), "--current 3"),
        ("s;mV;mA\n0;5,000;100\n1;5,000;200\n2;5,000;300\n", "--decimal point"),
        (ramp(*(f"02/03/2026 09:15:0{s}" for s in range(3))), "--dates dmy"),
        (ramp("09:15", "09:16", "09:17"), "--time s"),
    ],
)
def test_what_is_ambiguous_is_refused_with_the_option_that_settles_it(run, home, content, options):
    with pytest.raises(UserError, match=options.split()[0]):
        run(content)
    assert not home.power_file.exists()
    assert run(content, *options.split())["wh"] * 3600 == pytest.approx(2)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "not a log"),
        ("Dear reader,\nthis is a letter.\n", "not a log"),
        (b"PK\x03\x04" + bytes(99), "workbook"),
        (ramp(46083.5, 46083.50001, 46083.50002), "spreadsheet's day numbers"),
        ("x" * 200_000, "a line is over"),
        (HEADER + "0,5,0.1\n", "fewer than two"),
        (HEADER + RAMP.replace(".", ","), "more cells than the header"),
        (HEADER + RAMP.replace("5.0", "5000"), "past 300 V"),
        (HEADER + RAMP + '3,"5,0.1\n4,5,0.1\n', "check the quotes"),
    ],
    ids=lambda each: repr(each[:20]),
)
def test_a_refusal_leaves_nothing(run, home, content, cause):
    with pytest.raises(UserError, match=cause):
        run(content)
    assert not list(home.folder.glob("power*"))


def test_a_file_past_the_limit_is_refused(run, monkeypatch):
    monkeypatch.setattr(importing, "_LARGEST_BYTES", 10)
    with pytest.raises(UserError, match="over the limit"):
        run(HEADER + RAMP)


def test_faults_are_counted_and_no_energy_crosses_a_gap(run):
    times = [*range(10), 9, 4, "#N/A", 10, 9999, *range(11, 21), *range(100, 121)]
    result = run(HEADER + "".join(f"{at},5,0.2\n" for at in times))
    counts = ("unreadable_rows", "repeated_times", "backward_times", "gaps", "covered_s")
    assert [result[key] for key in counts] == [1, 1, 2, 1, 40]
    assert result["wh"] * 3600 == pytest.approx(40)
    assert "#N/A" in result["warnings"][0]


@pytest.mark.parametrize("chunk", [37, 5000])
def test_ten_rows_a_second_stamped_in_whole_seconds_all_count(run, monkeypatch, chunk):
    monkeypatch.setattr(spool, "_CHUNK", chunk)
    monkeypatch.setattr(table, "_CHUNK_ROWS", chunk)
    result = run(HEADER + "".join(f"{n // 10},5,{int(n % 10 == 5)}\n" for n in range(3, 98)))
    assert (result["duration_s"], result["ah"] * 3600) == pytest.approx((9.4, 1))
    assert result["repeated_times"] == 85


def test_importing_again_adds_nothing_and_an_alignment_moves_it(run, home):
    printed = run(MICRO, "--node", "attic", as_json=False)
    for words in ("Not aligned", "--start", "column 3 'I (\u00b5A)', in uA"):
        assert words in printed
    again = run(MICRO.replace(";", "\t").encode("utf-16"), name="copy.txt")
    assert (again["outcome"], again["wh"] * 3600) == ("unchanged", pytest.approx(2))
    assert stored(home) == [("attic", 0, 0, 2)]
    assert run(MICRO, "--start", "2026-03-02T10:15+01:00")["outcome"] == "moved"
    assert run(MICRO)["outcome"] == "unchanged"
    assert stored(home) == [("attic", 1, 1772442900 * 10**6, 2)]
    assert run(MICRO, "--current", "nA")["outcome"] == "replaced"
    assert stored(home) == [("attic", 1, 1772442900 * 10**6, 0.002)]


def test_an_offset_counts_from_a_run(run, home):
    db = database.open_for_writing(home.store_file)
    db.execute("INSERT INTO runs VALUES (1, 60000000, NULL, '', '', '')")
    db.close()
    run(HEADER + RAMP, "--run", "1", "--offset", "-1.5")
    assert stored(home) == [(None, 1, 58_500_000, 2)]
    with pytest.raises(UserError, match="no experiment night"):
        run(HEADER + RAMP, "--experiment", "night")


def test_a_zone_aligns_local_times_through_the_hour_that_comes_twice(run):
    def log(first_minute, last_minute):
        midnight = datetime(2026, 10, 25)  # in UTC; Berlin's clocks go back at 01:00
        walls = (
            midnight + timedelta(minutes=minute + (120 if minute < 60 else 60))
            for minute in range(first_minute, last_minute + 1)
        )
        return "Time,V,A\n" + "".join(f"{wall},5,0.2\n" for wall in walls)

    unaligned = run(log(-30, 150))
    assert not unaligned["aligned"]
    assert "--zone" in " ".join(unaligned["warnings"])
    result = run(log(-30, 150), "--zone", "Europe/Berlin")
    assert (result["outcome"], result["wh"]) == ("moved", pytest.approx(3))
    assert result["started_at"] == datetime(2026, 10, 24, 23, 30, tzinfo=UTC).isoformat()
    with pytest.raises(UserError, match=r"came twice.*--zone=\+0200 or --zone=\+0100"):
        run(log(10, 20), "--zone", "Europe/Berlin")
    assert run(log(10, 20), "--zone=+0200")["started_at"] == "2026-10-25T00:10:00+00:00"


def test_a_shizuku_recording_is_read_up_to_where_it_is_cut(run):
    records = (
        b"\xff\x00\x00\x20" + struct.pack("<II4f", n * 1000, 0, 5, (n + 1) / 10, 0.6, 0.6)
        for n in range(4)
    )
    content = b"\x42\x76\x05\x00".ljust(132, b"\0") + b"".join(records)
    result = run(content[:-5], name="a.ShizukuRec")
    assert (result["rows"], result["unreadable_rows"]) == (3, 1)
    assert result["wh"] * 3600 == pytest.approx(2)
    with pytest.raises(UserError, match=r"not a \.ShizukuRec"):
        run(HEADER + RAMP, name="b.ShizukuRec")
