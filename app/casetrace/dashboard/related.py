"""The cases that resemble one."""

from datetime import timedelta

from sqlalchemy import select

from casetrace.cases.describing import as_lines
from casetrace.cases.placement.indexes import Reading
from casetrace.cases.schemas import CaseRead
from casetrace.cases.tables import Case
from casetrace.core.schemas import ElementRead
from casetrace.dashboard.growth import Growth
from casetrace.dashboard.schemas import RelatedCase

_MOST_RELATED = 20


def related_cases(reading: Reading, case: Case, window: timedelta) -> list[RelatedCase]:
    """The most similar first. A case that shares no word is not related."""
    session = reading.session
    similarities = dict(reading.index.related(case.key, _MOST_RELATED))
    growth = Growth.up_to(session, case.corpus, window)
    others = growth.read_cases(session, list(similarities))
    names = select(Case.key, Case.element_text).where(Case.key.in_(similarities))
    names_of: dict[int, str] = dict(session.execute(names).all())
    return [
        RelatedCase(
            **dict(other),
            similarity=round(min(similarity, 1), 4),
            shared_elements=_shared_elements(case, other, names_of[key]),
            shared_keywords=[word for word in other.keywords if word in case.keywords],
        )
        for other, (key, similarity) in zip(others, similarities.items(), strict=True)
    ]


def _shared_elements(case: Case, other: CaseRead, other_names: str) -> list[ElementRead]:
    """Those that either case shows, and that also find the other."""
    shared = {
        each.text: each.type for each in other.elements if _is_in(each.text, case.element_text)
    }
    shared |= {
        each["text"]: each["type"] for each in case.elements if _is_in(each["text"], other_names)
    }
    return [ElementRead(text=text, type=kind) for text, kind in shared.items()]


def _is_in(name: str, names: str) -> bool:
    return as_lines([name]) in names
