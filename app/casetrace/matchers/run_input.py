"""A request names a matcher, and the library wants its folder. Users never see or give a path."""

import logging
from typing import Any

from sqlalchemy.orm import Session

from casetrace.core.errors import Unavailable
from casetrace.core.settings import Settings
from casetrace.jobs import folders
from casetrace.matchers.service import MatcherDamaged, get_matcher, saved_model
from casetrace.runs.tables import Run

logger = logging.getLogger(__name__)


def keep_matcher(settings: Settings, session: Session, run: Run) -> None:
    """Give the run a copy of the matcher that it names, which may then be deleted or replaced."""
    if not (name := run.requested_params.get("matcher")):
        return
    # The lock holds off a deletion until the copy is made.
    folder = saved_model(settings, get_matcher(session, name, lock=True))
    try:
        folders.keep_as_input(settings, run.id, folder)
    except OSError as error:
        logger.error("Matcher %s cannot be copied: %s", name, error)
        folders.remove_files(settings, [run.id])
        if isinstance(error, FileNotFoundError):
            raise MatcherDamaged(name) from None
        detail = "The service cannot copy the matcher for this run. Its disk may be full."
        raise Unavailable("storage_unavailable", detail) from None


def params_for_library(settings: Settings, run: Run) -> dict[str, Any]:
    if not run.requested_params.get("matcher"):
        return run.requested_params
    return run.requested_params | {"matcher": str(folders.input_folder(settings, run.id))}


def params_for_users(run: Run, resolved: dict[str, Any]) -> dict[str, Any]:
    name = run.requested_params.get("matcher")
    return resolved | {"matcher": name} if name else resolved


def message_for_users(settings: Settings, run: Run, message: str) -> str:
    folder = str(folders.input_folder(settings, run.id))
    return message.replace(folder, f"Matcher {run.requested_params.get('matcher')!r}")
