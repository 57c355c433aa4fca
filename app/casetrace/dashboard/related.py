"""The cases that resemble one."""

from datetime import timedelta

from casetrace.cases.indexes import Reading
from casetrace.cases.tables import Case
from casetrace.dashboard.growth import Growth
from casetrace.dashboard.schemas import ElementRead, RelatedCase

_MOST_RELATED = 20


def related_cases(reading: Reading, case: Case, window: timedelta) -> list[RelatedCase]:
    """The most similar first. A case that shares no word is not related."""
    session = reading.session
    similarities = dict(reading.index.related(case.key, _MOST_RELATED))
    growth = Growth.up_to_newest(session, case.corpus_key, window)
    others = growth.read_cases(session, list(similarities))
    names = {element["text"] for element in case.elements}
    return [
        RelatedCase(
            **dict(other),
            similarity=round(min(similarity, 1), 4),
            shared_elements=[
                ElementRead.model_validate(each) for each in other.elements if each.text in names
            ],
            shared_keywords=[word for word in other.keywords if word in case.keywords],
        )
        for other, similarity in zip(others, similarities.values(), strict=True)
    ]
