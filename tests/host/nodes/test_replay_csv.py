"""The reader of `--replay` files gives the right values, or one line that says why not."""

import pytest

from sealmote.nodes.replay import convert
from sealmote.support.errors import UserError
from sealnode.simulation.replay import Replay

HEAD = "temperature_c,humidity_pct,pressure_hpa\n"
BODY = "20.79,43.86,982.45\n-5.5,,1013.25\n"
PLAIN = HEAD + BODY
VALUES = [(2079, 43860, 982450), (-550, None, 1013250)]


def read(tmp_path, content):
    source, out = tmp_path / "in.csv", tmp_path / "out.bin"
    source.write_bytes(content if isinstance(content, bytes) else content.encode())
    rows = convert(source, out)
    replay = Replay(str(out))
    values = [replay() for _ in range(rows)]
    with pytest.raises(EOFError):
        replay()
    return values


SAME = {
    "plain": PLAIN,
    **{
        encoding: PLAIN.encode(encoding)
        for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
    },
    "crlf": PLAIN.replace("\n", "\r\n"),
    "cr": PLAIN.replace("\n", "\r"),
    "no last newline": PLAIN.strip(),
    "tabs": PLAIN.replace(",", "\t"),
    "pipes": PLAIN.replace(",", "|"),
    "padded": PLAIN.replace(",", " , "),
    "spaces": PLAIN.replace(",,", ",NaN,").replace(",", "   "),
    "decimal commas": "sep=;\n" + PLAIN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": HEAD + '"20,79","43,86","982,45"\n"-5,5","","1.013,25"\n',
    "thousands": PLAIN.replace("1013.25", '"1,013.25"'),
    "typeset": PLAIN.replace("1013", "1\u202f013").replace("-", "\u2212"),
    "exponents": PLAIN.replace("982.45", "9.8245E+02"),
    "rounded": PLAIN.replace("20.79", "20.789999999999999"),
    "spelt out": ("Temperature (°C),Humidity (%),Pressure [hPa]\n" + BODY).encode("cp1252"),
    "blank lines": "\n" + HEAD + "\n,,\n" + BODY + " \n",
    "title and comments": "Kitchen\n# " + HEAD + HEAD + "# moved\n" + BODY,
    "trailing separators": HEAD + BODY.replace("\n", ",\n"),
    "joined files": PLAIN.replace("\n-", "\n\ufeff" + HEAD + "-"),
    "other columns": "node,PRESSURE_HPA,note,Temperature_C,humidity_pct\n"
    '#1,982.45,"two\nlines",20.79,43.86\n#2,1013.25,,-5.5,NA\n',
    "bare names": "temperature,humidity,pressure\n" + BODY,
    "units in cells": HEAD + "20.79°C,43.86%,982.45 hPa\n-5.5 °C,,1013.25 mbar\n",
    "row of units": "Temperature,Humidity,Pressure\n°C,%RH,hPa\n" + BODY,
    "units twice": HEAD + "(°C),(%),(hPa)\n" + BODY,
    "our name beside a bare one": "temperature,"
    + HEAD
    + "".join(f"70,{line}" for line in BODY.splitlines(keepends=True)),
    "joined, with trailing separators": HEAD + BODY.replace("\n", ",\n" + HEAD),
    "unnamed last column": HEAD.replace("\n", ",\n") + BODY.replace("\n", ",x\n"),
}


@pytest.mark.parametrize("name", SAME)
def test_variations_read_alike(tmp_path, name):
    assert read(tmp_path, SAME[name]) == VALUES


def test_a_file_with_one_quantity_and_wordy_times_is_split_as_its_header_is(tmp_path):
    content = "time," + HEAD + "Mar 2 2026 09:15,20.5,,\n" * 2
    assert read(tmp_path, content) == [(2050, None, None)] * 2


def test_a_first_reading_beside_its_unit_is_no_row_of_units(tmp_path):
    assert read(tmp_path, "unit," + HEAD + "C,20.5,,\n") == [(2050, None, None)]


def test_limits_and_zero_are_values(tmp_path):
    assert read(tmp_path, HEAD + '-40,0,300\n85,100,"1,100"\n0,"1,013",\n') == [
        (-4000, 0, 300000),
        (8500, 100000, 1100000),
        (0, 1013, None),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "line 1: no header"),
        (BODY, "line 1: no header"),
        (b"PK\x03\x04\x00\xff\xfe", "a workbook or an archive"),
        (HEAD, "no readings"),
        (PLAIN.replace("_c", "_f"), "line 1: no column temperature_c"),
        ("temperature,humidity,pressure\n°F,%,hPa\n" + BODY, "line 2: no column temperature_c"),
        (PLAIN + "70°F,40,1000\n", "line 4: temperature_c '70°F' is not a number of degC"),
        ("humidity_pct," + PLAIN, "line 1: more than one column is named humidity_pct"),
        (PLAIN + "\n20,40,101325\n", "line 5: pressure_hpa '101325' is outside"),
        (PLAIN + "85.01,40,1000\n", "line 4: temperature_c '85.01' is outside"),
        (PLAIN + "1e999,40,1000\n", "line 4: temperature_c '1e999' is outside"),
        (PLAIN + "20,-1,1000\n", "line 4: humidity_pct '-1' is outside"),
        (PLAIN + "warm,40,1000\n", "line 4: temperature_c 'warm' is not a number"),
        (PLAIN + "2_0,40,1000\n", "line 4: temperature_c '2_0' is not a number"),
        (PLAIN + '"2\n0",40,1000\n', "line 4: temperature_c .* is not a number"),
        (PLAIN + "20,40\n", "line 4: the header has 3 cells and this row has 2"),
        (PLAIN + "20,5,400,\n", "line 4: the header has 3 cells and this row has 4"),
        (HEAD + "20,5,400,1000\n", "line 2: the header has 3 cells and this row has 4"),
        (PLAIN + '20,40,"1000\n' + BODY, "line 4: .*check the quotes"),
    ],
)
def test_a_bad_file_gets_one_line_and_writes_nothing(tmp_path, content, message):
    with pytest.raises(UserError, match=rf"in\.csv.*{message}") as caught:
        read(tmp_path, content)
    assert "\n" not in str(caught.value)
    assert not (tmp_path / "out.bin").exists()


def test_bad_paths(tmp_path):
    source = tmp_path / "in.csv"
    with pytest.raises(UserError, match=r"can't read .*in\.csv"):
        convert(source, tmp_path / "out.bin")
    source.write_text(PLAIN)
    with pytest.raises(UserError, match=r"can't write .*out\.bin"):
        convert(source, tmp_path / "absent" / "out.bin")
