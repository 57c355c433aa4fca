"""A job's files: a folder for each attempt, named by its number, and one for its input."""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from casetrace.core.settings import Settings


def jobs_folder(settings: Settings) -> Path:
    return settings.data_dir / "jobs"


def attempt_folder(settings: Settings, job_id: str, attempt: int) -> Path:
    return _job_folder(settings, job_id) / str(attempt)


def model_folder(settings: Settings, job_id: str, attempt: int) -> Path:
    return attempt_folder(settings, job_id, attempt) / "model"


def input_folder(settings: Settings, job_id: str) -> Path:
    """For files that every attempt needs. They are removed when the job has ended."""
    return _job_folder(settings, job_id) / "input"


def jobs_with_files(settings: Settings) -> list[str]:
    return [folder.name for folder in jobs_folder(settings).glob("*")]


def keep_as_input(settings: Settings, job_id: str, folder: Path) -> None:
    """Give a job its own copy of files that never change, but may be deleted before it ends."""
    shutil.copytree(folder, input_folder(settings, job_id), copy_function=_link_or_copy)


def remove_attempts(settings: Settings, job_id: str, newest: int) -> None:
    for attempt in range(1, newest + 1):
        shutil.rmtree(attempt_folder(settings, job_id, attempt), ignore_errors=True)


def remove_input(settings: Settings, job_id: str) -> None:
    shutil.rmtree(input_folder(settings, job_id), ignore_errors=True)
    with suppress(OSError):  # an attempt's files may be there
        _job_folder(settings, job_id).rmdir()


def remove_files(settings: Settings, job_ids: Iterable[str]) -> None:
    for job_id in job_ids:
        shutil.rmtree(_job_folder(settings, job_id), ignore_errors=True)


def _job_folder(settings: Settings, job_id: str) -> Path:
    return jobs_folder(settings) / job_id


def _link_or_copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:  # some shared file systems have no hard links
        shutil.copyfile(source, target)
