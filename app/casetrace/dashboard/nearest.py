"""The reports of a case that are most like one document."""

import heapq
from collections.abc import Mapping

from sqlalchemy import select
from sqlalchemy.orm import Session

from casetrace.cases.tables import Case, Membership
from casetrace.dashboard.briefs import briefs_by_key
from casetrace.dashboard.schemas import NearReport
from casetrace_models import Signature, TermWeights

_SHOWN = 5
_COMPARED = 300


def nearest_reports(
    session: Session,
    case: Case,
    others: Mapping[int, Signature],
    signature: Signature,
    weights: TermWeights,
) -> list[NearReport]:
    """The nearest first, and only one of each set of copies. `others` are by document key."""
    earliest_copies = {others[key].copy_key: key for key in sorted(others, reverse=True)}
    similarities = {
        key: round(weights.similarity(signature, others[key]), 4)
        for key in earliest_copies.values()
    }
    nearest = heapq.nlargest(_SHOWN, similarities, key=similarities.__getitem__)
    briefs = briefs_by_key(session, nearest)
    return [
        NearReport(**dict(briefs[key]), case_id=case.id, similarity=similarities[key])
        for key in nearest
        if similarities[key] > 0
    ]


def reports_to_compare(session: Session, case: Case, member: Membership) -> list[int]:
    """All of a small case. Of a large one, those published just before and after the document."""
    others = select(Membership.document_key).where(
        Membership.case_key == case.key,
        Membership.document_key != member.document_key,
        ~Membership.silent,
    )
    if case.size <= _COMPARED:
        return list(session.scalars(others))
    date, moment = Membership.published_at, member.published_at or case.last_published_at
    parts = [others.where(date.is_(None))]
    if moment is not None:
        parts.append(others.where(date <= moment).order_by(date.desc()))
        parts.append(others.where(date > moment).order_by(date))
    return [key for part in parts for key in session.scalars(part.limit(_COMPARED // len(parts)))]
