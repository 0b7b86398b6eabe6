"""Short files give a library that guesses encodings the least to go on."""

import itertools

import pytest

from sealmote.support.files import read_text
from sealmote.support.user_csv import table

PASSWORDS = ["", "a", "é", "pä§§wörd", "Ã©", "密码", "shed 🐝", "+AGE-", "~{abcd~}", "^$%&*" * 9]
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


def read(path):
    layout, rows = table.read(path, lambda header: int("t" in header), lambda cell: False)
    return [layout.header, *(row for _, row in rows)]


@pytest.mark.parametrize("encoding", UNICODE[:3])
def test_settings_are_read_exactly(tmp_path, encoding):
    for form, password in itertools.product(
        ["{}", 'p = "{}"\n', "# coding: cp1252\n{}"], PASSWORDS
    ):
        (tmp_path / "a").write_text(form.format(password), encoding)
        assert read_text(tmp_path / "a") == form.format(password)


@pytest.mark.parametrize("encoding", [*UNICODE, "cp1250", "cp1251", "cp1252"])
def test_a_short_table_keeps_its_units(tmp_path, encoding):
    for separator, unit, count in itertools.product(",;\t", ["", " µA", "°C"], range(1, 5)):
        rows = [["t", "V", "µA"], *([str(n), "5", f"{n * 37}{unit}"] for n in range(count))]
        (tmp_path / "a").write_text("".join(separator.join(row) + "\n" for row in rows), encoding)
        assert read(tmp_path / "a") == rows


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be"])
def test_a_sample_that_ends_within_a_character_is_no_other_encoding(
    tmp_path, monkeypatch, encoding
):
    rows = [["t", "V", "µA"], *([str(n), "5", "7 µA🐝"] for n in range(40))]
    (tmp_path / "a").write_text("".join(",".join(row) + "\n" for row in rows), encoding)
    for size in range(200, 240, 4):
        monkeypatch.setattr(table, "_SAMPLE_BYTES", size)
        assert read(tmp_path / "a") == rows
