import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import make_url

from casetrace.core.errors import SetupError
from casetrace.db.migration import open_migrated
from casetrace.workflows import backups
from tests.support.incidents import Desk, ids
from tests.support.service import Site, new_site


def test_a_backup_that_is_made_under_writes_restores_whole(
    shared_site, desk, trained_matcher, backend, tmp_path
):
    pair, is_done = ("仓库起火", "渡轮沉没"), threading.Event()

    def keep_posting():
        number = 20
        while not is_done.is_set():
            desk.post(*ids("a", number, number + 2))
            number += 2
        return number - 20

    with ThreadPoolExecutor() as pool:
        posted = pool.submit(keep_posting)
        backup = shared_site.command("backup", tmp_path / "backup")
        is_done.set()
    assert backup.returncode == 0, backup.stderr
    assert posted.result() > 2

    (tmp_path / "new").mkdir()
    with new_site(backend, tmp_path / "new") as site:
        assert site.command("restore", tmp_path / "backup").returncode == 0
        restored = Desk(site, site.serve("--no-worker").api)
        restored.path = desk.path
        homes = restored.check()
        assert len(homes) > 18
        assert len(homes) % 2 == 0  # no post is there by half
        assert homes.items() <= desk.homes().items()
        assert restored.api.score(trained_matcher, pair) == desk.api.score(trained_matcher, pair)
        assert restored.post("b20") == [desk.case_of("b0")]
        with pytest.raises(SetupError, match=r"There is a database|has tables"):
            backups.restore(site.settings(), tmp_path / "backup")


@pytest.fixture
def saved(sqlite_site):
    """The settings of a site with a database and one saved model."""
    open_migrated(sqlite_site.settings()).engine.dispose()
    sqlite_site.files_of("old").mkdir(parents=True)
    (sqlite_site.files_of("old") / "model").write_text("old")
    return sqlite_site.settings()


def test_it_has_the_models_that_come_or_go_around_the_snapshot(
    saved, sqlite_site, tmp_path, monkeypatch
):
    snapshot = backups._snapshot

    def snapshot_amid_changes(*arguments):
        sqlite_site.files_of("new").mkdir()
        (sqlite_site.files_of("new") / "model").write_text("new")
        snapshot(*arguments)
        (sqlite_site.files_of("old") / "model").unlink()

    monkeypatch.setattr(backups, "_snapshot", snapshot_amid_changes)
    backups.back_up(saved, tmp_path / "backup")
    assert {file.read_text() for file in tmp_path.glob("backup/jobs/*/model")} == {"old", "new"}


def test_a_backup_that_cannot_be_made_says_why_and_leaves_nothing(saved, tmp_path, monkeypatch):
    with pytest.raises(SetupError, match="no database to back up"):
        backups.back_up(Site(tmp_path / "typo").settings(), tmp_path / "backup")
    with pytest.raises(SetupError, match="not empty"):
        backups.back_up(saved, saved.data_dir)
    with pytest.raises(SetupError, match="among the files"):
        backups.back_up(saved, saved.data_dir / "jobs" / "backup")

    def snapshot(_database, target):
        target.write_text("half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(backups, "_snapshot", snapshot)
    with pytest.raises(SetupError, match="No space left"):
        backups.back_up(saved, tmp_path / "backup")
    assert not (tmp_path / "typo").exists()
    assert not any((tmp_path / "backup").iterdir())


def test_a_backup_that_is_unfinished_or_damaged_restores_no_database(saved, tmp_path):
    folder, target = tmp_path / "backup", Site(tmp_path / "new").settings()
    backups.back_up(saved, folder)
    whole = (folder / "casetrace.db").read_bytes()
    for damaged in (b"", whole[: len(whole) // 2], whole[:-8192] + b"x" * 8192):
        (folder / "casetrace.db").write_bytes(damaged)
        with pytest.raises(SetupError, match="Cannot restore"):
            backups.restore(target, folder)
        assert [each.name for each in target.data_dir.iterdir()] == ["jobs"]
    (folder / "casetrace.db").rename(folder / "casetrace.dump")
    with pytest.raises(SetupError, match="backup of PostgreSQL"):
        backups.restore(target, folder)
    (folder / "casetrace.dump").rename(folder / "unfinished")
    with pytest.raises(SetupError, match="not a finished backup"):
        backups.restore(target, folder)


def test_postgresql_needs_the_right_data_folder_and_takes_any_url(shared_site, desk, tmp_path):
    if not shared_site.database_url:
        pytest.skip("A SQLite file lies in its data folder.")
    url = make_url(shared_site.database_url).update_query_dict({"options": "-c work_mem=8MB"})
    elsewhere = Site(tmp_path, url.render_as_string(hide_password=False))
    with pytest.raises(SetupError, match="saved models are not in"):
        backups.back_up(elsewhere.settings(), tmp_path / "backup")
    (elsewhere.data_dir / "jobs").mkdir(parents=True)
    backups.back_up(elsewhere.settings(), tmp_path / "backup")
    assert (tmp_path / "backup" / "casetrace.dump").read_bytes().startswith(b"PGDMP")
