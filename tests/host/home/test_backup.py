import errno
import os
import resource
import sqlite3
from contextlib import closing

import pytest

from sealmote.home.backup import back_up
from sealmote.home.folder import Home
from sealmote.outputs.home_assistant.identity import home_id
from sealmote.store import database
from sealmote.store.status import node_statuses
from sealmote.support.errors import UserError
from support.commands import Background, Serve, eventually, refusal, report


def status(home):
    with database.reading(home.store_file) as db:
        assert db.execute("PRAGMA integrity_check").fetchone()[0] == "ok"
        return node_statuses(db).get("attic")


def test_a_backup_of_a_busy_home_runs_as_a_home(home, serve, tmp_path):
    home.add_node("attic", {})
    (home.folder / "secrets.toml").write_text('wifi_password = "sesame"')
    with closing(sqlite3.connect(home.power_file)) as power:
        power.executescript("PRAGMA journal_mode = WAL; CREATE TABLE t AS SELECT 7 AS watts")
        with Background(home, "node", "run", "attic", "--interval", 0.02):
            before = eventually(lambda: status(home)).stored
            files = report(home, "backup", tmp_path / "copy")["files"]
    serve.stop()
    copy = Home.open(tmp_path / "copy")
    assert files == [
        *(".gitignore", "keys/attic.json", "power.sqlite"),
        *("sealmote.toml", "secrets.toml", "store.sqlite"),
    ]
    assert not any(path.stat().st_mode & 0o077 for path in [copy.folder, *copy.folder.rglob("*")])
    with closing(sqlite3.connect(copy.power_file)) as power:
        assert power.execute("SELECT watts FROM t").fetchall() == [(7,)]
    assert copy.key_file("attic") == home.key_file("attic")
    saved = status(copy).stored
    assert before <= saved <= status(home).stored

    with Serve(copy):
        report(copy, "node", "run", "attic", "--interval", 0, "--count", 3)
    assert status(copy).stored == saved + 3
    # Its counters were not restored, so it must not go on under the same key.
    assert copy.key_file("attic").keys[0].secret != home.key_file("attic").keys[0].secret


def test_a_key_that_was_unused_is_never_issued_from_the_backup(home, tmp_path):
    home.add_node("attic", {})
    back_up(home, tmp_path / "copy")
    assert Home(tmp_path / "copy").unused_key("attic").secret != home.unused_key("attic").secret


def test_the_authority_and_the_home_s_id_go_along(home, tmp_path):
    identity = home_id(home)
    home.settings_file.write_text('[broker]\nhost = "b"\ntls = true\nca_file = "tls/ca.pem"')
    (home.folder / "tls").mkdir()
    (home.folder / "tls/ca.pem").write_text("certificate")
    assert "tls/ca.pem" in back_up(home, tmp_path / "copy")
    assert home_id(Home(tmp_path / "copy")) == identity


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("empty", "exists already"),
        ("link", "exists already"),
        ("home", "exists already"),
        ("home/keys/copy", "own folders"),
        ("unmounted/copy", "not a folder"),
    ],
)
def test_nothing_is_overwritten(home, tmp_path, name, cause):
    (tmp_path / "empty").mkdir()
    (tmp_path / "link").symlink_to("nowhere")
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises(UserError, match=cause):
        back_up(home, tmp_path / name)
    assert sorted(tmp_path.rglob("*")) == before


def test_a_place_that_cannot_be_written_is_named(home, tmp_path, monkeypatch):
    def refuse(path, _mode):  # since root may write whatever the mode
        raise OSError(errno.EROFS, "Read-only file system", path)

    monkeypatch.setattr("os.mkdir", refuse)
    with pytest.raises(UserError, match=r"cannot make \S+/copy: Read-only file system"):
        back_up(home, tmp_path / "copy")


def test_a_damaged_store_leaves_no_backup(home, tmp_path):
    database.open_for_writing(home.store_file).close()
    with database.reading(home.store_file) as db:
        query = "SELECT rootpage, page_size FROM sqlite_master, pragma_page_size WHERE name = ?"
        page, page_bytes = db.execute(query, ["message_log"]).fetchone()
    with home.store_file.open("r+b") as file:
        file.seek((page - 1) * page_bytes)
        file.write(b"\xff" * page_bytes)
    with pytest.raises(UserError, match=r"store\.sqlite"):
        back_up(home, tmp_path / "copy")
    assert list(tmp_path.iterdir()) == [home.folder]


def test_running_out_of_room_leaves_no_backup(home, tmp_path):
    database.open_for_writing(home.store_file).close()

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))

    assert "free space" in refusal(home, "backup", tmp_path / "copy", preexec_fn=limit)
    assert list(tmp_path.iterdir()) == [home.folder]


def test_root_leaves_all_that_it_makes_in_a_home_to_the_owner(home, tmp_path):
    """Only root can give files away, so this shows more when root runs it."""
    owner = 4321
    if os.geteuid() == 0:
        for path in home.folder, *home.folder.rglob("*"):
            os.chown(path, owner, owner)
    else:
        owner = os.geteuid()
    back_up(home, tmp_path / "copy")
    home.add_node("attic", {})
    database.open_for_writing(home.store_file).close()
    assert (home.folder / "run").is_dir()
    assert {path.stat().st_uid for path in home.folder.rglob("*")} == {owner}
