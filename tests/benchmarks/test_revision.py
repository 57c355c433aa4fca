import os
import shutil
import subprocess

import pytest

from benchmarks.revision import current_revision

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


@pytest.fixture
def commit(tmp_path, monkeypatch):
    """Makes `tmp_path` a repository of one file, and gives its commit."""
    # A git hook that runs the tests sets variables that point at the project's own repository.
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    (tmp_path / "code.py").write_text("one")
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for command in "init", "add code.py", "commit -m first":
        subprocess.run([*git, *command.split()], cwd=tmp_path, check=True, capture_output=True)
    return subprocess.check_output([*git, "rev-parse", "HEAD"], cwd=tmp_path, text=True)[:12]


@pytest.mark.parametrize(
    ("written", "dirty"),
    [("code.py", True), ("benchmarks/new.py", True), ("benchmarks/results/quality.jsonl", False)],
)
def test_any_change_but_a_result_makes_the_tree_dirty(commit, tmp_path, written, dirty):
    assert current_revision(tmp_path) == (commit, False)
    (tmp_path / written).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / written).write_text("two")
    assert current_revision(tmp_path) == (commit, dirty)


def test_a_copy_inside_another_repository_has_no_commit(commit, tmp_path):
    (tmp_path / "copy").mkdir()
    assert current_revision(tmp_path / "copy") == (None, None)


def test_without_git_there_is_no_commit(commit, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert current_revision(tmp_path) == (None, None)
