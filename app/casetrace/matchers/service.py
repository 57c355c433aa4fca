import dataclasses
from collections.abc import Collection
from pathlib import Path
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

import casetrace_models
from casetrace.core.errors import CasetraceError, Conflict, Invalid, NotFound, coded, from_library
from casetrace.core.pagination import Page, PageRequest, page_of_rows
from casetrace.core.settings import Settings
from casetrace.db.database import Database
from casetrace.jobs import folders
from casetrace.jobs.tables import UNFINISHED
from casetrace.matchers.schemas import MatcherOptions, MatcherPreset, MatcherRead
from casetrace.matchers.tables import Matcher


class MatcherDamaged(CasetraceError):
    def __init__(self, name: str) -> None:
        super().__init__(
            "matcher_damaged",
            f"The saved model of matcher {name!r} is missing or damaged; the service's log has the "
            "cause. Restore the data folder, or delete the matcher and train it again.",
        )


def find_matcher(session: Session, name: str, *, lock: bool = False) -> Matcher | None:
    query = select(Matcher).filter_by(name=name)
    return session.scalar(query.with_for_update() if lock else query)


def get_matcher(session: Session, name: str, *, lock: bool = False) -> Matcher:
    matcher = find_matcher(session, name, lock=lock)
    if matcher is None:
        detail = f"No matcher is named {name!r}. Train it with POST /v1/matchers."
        raise NotFound("matcher_not_found", coded("unknown_matcher", detail, name=name))
    return matcher


def list_matchers(
    session: Session, page: PageRequest, corpora: Collection[str] | None
) -> Page[MatcherRead]:
    """All of them, or those mined from `corpora`."""
    query = select(Matcher)
    if corpora is not None:
        query = query.where(Matcher.corpus.in_(corpora))
    present = MatcherRead.model_validate
    return page_of_rows(session, query, Matcher.key, page, present, descending=True)


def delete_matcher(settings: Settings, database: Database, name: str) -> None:
    with database.write() as session:
        matcher = get_matcher(session, name, lock=True)
        session.delete(matcher)
    folders.remove_files(settings, [matcher.id])


def unfinished_matchers(session: Session) -> list[Matcher]:
    query = select(Matcher).where(Matcher.status.in_(UNFINISHED)).order_by(Matcher.key)
    return list(session.scalars(query))


def saved_model(settings: Settings, matcher: Matcher) -> Path:
    """The folder of a matcher that has succeeded. No other matcher will ever have it."""
    if matcher.status != "succeeded":
        raise Conflict(
            "matcher_not_succeeded",
            f"Matcher {matcher.name!r} is not trained: its status is {matcher.status}. "
            f"GET /v1/matchers/{matcher.name}?wait=60 waits for its end and shows any error.",
        )
    return folders.model_folder(settings, matcher.id, matcher.attempt)


def describe_options() -> MatcherOptions:
    return MatcherOptions(
        presets=[
            MatcherPreset(name=name, params=dataclasses.asdict(params))
            for name, params in casetrace_models.Matcher.presets.items()
        ],
        params_schema=casetrace_models.Matcher.params_schema(),
    )


def build_matcher(**options: Any) -> casetrace_models.Matcher:
    """Cheap, and checks every option, so the API calls it to check a request."""
    try:
        return casetrace_models.Matcher(**options)
    except casetrace_models.ParameterError as error:
        raise Invalid("invalid_parameter", from_library(error)) from None
