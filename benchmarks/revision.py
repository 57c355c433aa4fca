"""Says which code a result was measured with."""

import subprocess
from pathlib import Path
from typing import NamedTuple

from benchmarks.folders import RESULTS, ROOT


class Revision(NamedTuple):
    commit: str | None
    dirty: bool | None  # whether the tree differed from the commit


def current_revision(root: Path = ROOT) -> Revision:
    """Both fields are None without git, or in a copy of the project that is no repository."""

    def git(*arguments: str) -> str:
        command = ["git", "--no-optional-locks", "--git-dir=.git", *arguments]
        return subprocess.check_output(command, cwd=root, stderr=subprocess.DEVNULL).decode()

    # A run writes results as it goes, which would otherwise mark all but its first fit as dirty.
    not_results = f":(exclude){RESULTS.relative_to(ROOT).as_posix()}"
    try:
        commit = git("rev-parse", "--short=12", "HEAD").strip()
        return Revision(commit, dirty=bool(git("status", "--porcelain", "--", not_results)))
    except (OSError, subprocess.CalledProcessError):
        return Revision(None, None)
