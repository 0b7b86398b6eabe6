import re
from functools import partial

from sealmote.outputs.dashboard import snapshot
from sealmote.outputs.dashboard.causes import CAUSES
from sealmote.outputs.dashboard.pairing import paired
from sealmote.outputs.dashboard.tap import Heard
from sealmote.store import database
from support import ROOT
from support.past import HOUR, NOW, add_reading


def store(observer, seq, at, temperature, **boot):
    with observer.store.transaction():
        add_reading(observer.store, at, seq, (temperature, None, None), **boot)


def read(home, function, *arguments):
    with database.reading(home.store_file) as db:
        return function(db, *arguments)


def test_a_large_home_is_paged_and_searched(home, clocks, observer):
    home.settings_file.write_text("".join(f"[nodes.n{n:02}]\n" for n in range(50)))
    for name, at in {"n48": NOW, "n07": NOW + HOUR}.items():
        home.add_node(name, {})
        clocks.now = at
        store(observer, 0, at, 2100, node=name)
    page = partial(read, home, snapshot.Snapshot(home).page)

    def names(find, number):
        return [node["node"] for node in page(find, number, "", NOW)["nodes"]]

    assert page("", 0, "", NOW)["states"] == {"reporting": 1, "silent": 1, "no key": 48}
    assert names("", 2) == names("", 99) == ["n48", "n49"]
    assert names("silent", 0) == names("48", 0) == ["n48"]


def test_a_replayed_frame_is_not_shown_with_the_reading(home, observer):
    store(observer, 0, NOW, 2100)
    data = b"\x13" + bytes(52)
    frames = [(NOW + 90_000, data), (NOW + 2000, data), (NOW, data + b"?"), (NOW, b"")]
    heard = [Heard(at, "sealmote/attic/up", frame, len(frame)) for at, frame in frames]
    shown = read(home, paired, "attic", "sealmote/attic/up", heard, heard[0].at)
    assert [f["read"] and f["read"]["temperature_c"] for f in shown] == [None, 21, None, None]


def test_every_cause_has_words():
    sources = [*(ROOT / "host").rglob("*.py"), *(ROOT / "firmware").rglob("*.py")]
    raised = {c for path in sources for c in re.findall(r'Rejected\("(\w+)"', path.read_text())}
    assert "bad_tag" in raised
    assert raised <= set(CAUSES)
