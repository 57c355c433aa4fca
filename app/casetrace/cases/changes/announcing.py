"""Decides which new cases are new incidents, so that the feed announces each incident once.

A report is fresh from its arrival until it is in an announced case, or until a run that saw it is
activated. That is kept with the report and not in the feed, so it outlasts merges, undos, rollbacks
and pruning.
"""

from collections.abc import Iterable, Mapping, Sequence

from sqlalchemy import update
from sqlalchemy.orm import Session

from casetrace.cases.changes.change_set import ChangeSet
from casetrace.cases.members import Member
from casetrace.cases.tables import Case, Membership
from casetrace.runs.tables import Run


def announce(
    change_set: ChangeSet, cases: Mapping[int, Case], newcomers: Mapping[int, Sequence[Member]]
) -> set[int]:
    """The keys of the opened cases that are new incidents. Call it before members are written."""
    incidents = {key for key in change_set.opened if _is_mostly_fresh(newcomers.get(key, ()))}
    for key in incidents:
        # A run has reviewed its own cases, so what joins them later may be another incident.
        cases[key].just_announced = change_set.cause != "run"
    for key, members in newcomers.items():
        if key in incidents or cases[key].just_announced:
            for member in members:
                member.fresh = False
    return incidents


def expire(session: Session, run: Run, seen_keys: Iterable[int]) -> None:
    """After an activation. What came once the run had begun stays new, also in a rollback."""
    reports = update(Membership).filter_by(corpus_key=run.corpus_key, fresh=True)
    reports = reports.where(Membership.document_key <= max(seen_keys, default=0))
    session.connection().execute(reports.values(fresh=False))
    cases = update(Case).filter_by(corpus_key=run.corpus_key, just_announced=True)
    session.execute(cases.where(Case.created_at < run.started_at).values(just_announced=False))


def _is_mostly_fresh(members: Sequence[Member]) -> bool:
    """Copies count once, so that a wave of reposts does not make an old report news."""
    reports = {member.copy_key for member in members}
    old = {member.copy_key for member in members if not member.fresh}
    return 2 * len(old) < len(reports)
