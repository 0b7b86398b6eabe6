"""Text from users and nodes stays text: in spreadsheets, the terminal, logs and topics."""

import csv
import json
import logging
import re

import pytest

from sealmote.support.errors import UserError
from sealmote.support.logs import _Stderr
from sealnode.protocol import records
from support.commands import exported, output, refusal
from support.wired import WiredObserver

CONTROLS = "\x1b]0;title\x07\x9b2J\x08\u202e"


def is_text(shown):
    return shown.replace("\n", "").isprintable()


def report_with(observer, name, kind, value):
    node = observer.enrol(name)
    node.sender.notify(records.pack(kind, value))
    node.take(-512)
    return node


def test_a_nodes_description_is_no_formula(home):
    texts = ["=1+1", "+1", "-1", "@SUM(1)", "  =1", "a;=1+1", 'a;"=1', "1.0-rc1"]
    columns = ("runtime", "sensor", "backend", "firmware")
    with WiredObserver(home) as observer:
        for index, text in enumerate(texts):
            about = json.dumps(dict.fromkeys(columns, text)).encode()
            observer.settle(report_with(observer, f"n{index}", records.ABOUT, about))
    lines = output(home, "export").splitlines()
    for separator in ",;":
        fields = [field for row in csv.reader(lines, delimiter=separator) for field in row]
        assert {field for field in fields if re.match(r"\s*[=+@-]", field)} <= {"-5.12", "-15.23"}
    rows = list(csv.DictReader(lines))
    assert [row["firmware"].replace("'", "") for row in rows] == texts
    assert (rows[-1]["firmware"], rows[-1]["temperature_c"]) == ("1.0-rc1", "-5.12")
    exact = output(home, "export", "--json").splitlines()
    assert [json.loads(line)["firmware"] for line in exact] == texts


def test_a_nodes_control_characters_reach_no_log_or_terminal(home, caplog):
    caplog.set_level(logging.INFO)
    with WiredObserver(home) as observer:
        cause = f"crash\r\n{CONTROLS}".encode()
        observer.settle(report_with(observer, "attic", records.STARTED, cause))
        about = json.dumps({"firmware": CONTROLS}).encode()
        observer.settle(report_with(observer, "cellar", records.ABOUT, about))
        assert observer.answer(CONTROLS, b"junk") is None
    assert any("crash" in message for message in caplog.messages)
    assert all(message.isprintable() for message in caplog.messages)
    assert is_text(output(home, "node", "list"))
    assert [row["node"] for row in exported(home)] == ["attic", "cellar"]


@pytest.mark.parametrize(
    "words", [("node", "add", CONTROLS), ("export", "-o", f"{CONTROLS}/a.csv"), (f"-{CONTROLS}",)]
)
def test_an_error_shows_control_characters_as_escapes(home, words):
    assert is_text(refusal(home, *words))


def test_a_log_line_shows_control_characters_as_escapes(capsys):
    _Stderr(bounded=False).emit(
        logging.makeLogRecord({"msg": "at %s", "args": (f"a\nb{CONTROLS}",)})
    )
    (line,) = capsys.readouterr().err.splitlines()
    assert is_text(line)


@pytest.mark.parametrize("text", ["a/#", "+", "a\n", "a\0", "$SYS", CONTROLS])
def test_no_wildcard_or_control_character_gets_into_a_topic(home, text):
    quoted = json.dumps(text)
    for setting in (f"prefix = {quoted}", f"[nodes.{quoted}]"):
        home.settings_file.write_text(setting)
        with pytest.raises(UserError, match=r"use .* letters"):
            home.settings()
