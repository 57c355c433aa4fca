"""The changes feed. The corpus's row numbers it, so events commit in the order of their numbers."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any, NamedTuple

from sqlalchemy import delete, func, insert, select
from sqlalchemy.orm import Session

from casetrace.cases.schemas import ChangePage, ChangeRead
from casetrace.cases.service import heir_of
from casetrace.cases.tables import Case, Cause, Change
from casetrace.core.errors import Gone
from casetrace.core.pagination import cursor_after
from casetrace.core.settings import Settings
from casetrace.core.times import now
from casetrace.corpora.tables import Corpus
from casetrace.db.database import Database
from casetrace.db.tables import in_chunks

_MOST_PRUNED_AT_ONCE = 50_000


class Event(NamedTuple):
    type: str
    case_id: str | None
    details: dict[str, Any]


def record(session: Session, corpus: Corpus, cause: Cause, events: Sequence[Event]) -> None:
    """The caller holds the corpus's lock."""
    statement = insert(Change).values(corpus_key=corpus.key, cause=cause, at=now())
    for some in in_chunks(events):
        numbered = enumerate(some, corpus.last_change + 1)
        rows = [event._asdict() | {"seq": seq} for seq, event in numbered]
        session.connection().execute(statement, rows)
        corpus.last_change += len(some)


def read_changes(session: Session, corpus: Corpus, after: int | None, limit: int) -> ChangePage:
    """With no cursor, from the oldest change that is kept."""
    after = corpus.last_pruned_change if after is None else after
    if not corpus.last_pruned_change <= after <= corpus.last_change:
        raise Gone(
            "cursor_expired",
            "The changes after this cursor are no longer kept, or it is not this corpus's. "
            "Take ?cursor=latest, read the cases again, and go on from there.",
        )
    query = select(Change).where(Change.corpus_key == corpus.key, Change.seq > after)
    changes = session.scalars(query.order_by(Change.seq).limit(limit)).all()
    headlines = _headlines(session, changes)
    items = [
        ChangeRead(
            seq=change.seq,
            type=change.type,
            at=change.at,
            cause=change.cause,
            case_id=change.case_id,
            **_details(change, headlines),
        )
        for change in changes
    ]
    last = after + len(items)
    return ChangePage(
        items=items, next_cursor=cursor_after(last), has_more=last < corpus.last_change
    )


def _headlines(session: Session, changes: Sequence[Change]) -> dict[str | None, str]:
    """By case id. They are never stored with a change, where they would outlive their documents."""
    ids = [change.case_id for change in changes if change.type == "case.created"]
    queries = (select(Case).where(Case.id.in_(some)) for some in in_chunks(ids))
    cases = [case for query in queries for case in session.scalars(query)]
    return {case.id: heir_of(session, case).automatic_name for case in cases}


def _details(change: Change, headlines: dict[str | None, str]) -> dict[str, Any]:
    if change.type != "case.created":
        return change.details
    # 0.1.0 stored neither, and its clients alerted on the cases that arrivals opened.
    defaults = {
        "split_from": None,
        "new_incident": change.cause == "arrival" and not change.details["reopened"],
    }
    return defaults | change.details | {"headline": headlines[change.case_id] or None}


def prune(settings: Settings, database: Database) -> None:
    cutoff = now() - timedelta(days=settings.change_retention_days)
    with database.read() as session:
        old = select(Change.corpus_key, Change.seq).where(Change.at < cutoff)
        oldest = old.order_by(Change.at).limit(_MOST_PRUNED_AT_ONCE).subquery()
        lasts = select(oldest.c.corpus_key, func.max(oldest.c.seq)).group_by(oldest.c.corpus_key)
        last_of = session.execute(lasts).all()
    for corpus_key, last in last_of:
        with database.write() as session:
            if corpus := session.get(Corpus, corpus_key, with_for_update=True):
                pruned = delete(Change).where(Change.corpus_key == corpus_key, Change.seq <= last)
                session.connection().execute(pruned)
                corpus.last_pruned_change = max(corpus.last_pruned_change, last)
