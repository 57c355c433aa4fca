"""A sample of a corpus's documents, as points on a map."""

import threading
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from cachetools import LRUCache, cached
from sqlalchemy import BigInteger, cast, func, literal, or_, select
from sqlalchemy.orm import Session

from casetrace.cases.describing import load_describer
from casetrace.cases.tables import Case, Membership, StoredFeatures
from casetrace.corpora.tables import Corpus
from casetrace.dashboard.briefs import titles_by_key
from casetrace.dashboard.schemas import CorpusMap, MapCase, MapPoint
from casetrace_models import lay_out

_MOST_CASES = 300
# Fibonacci hashing: an even sample, which arrivals hardly change.
_SHUFFLED = (cast(Membership.document_key, BigInteger) * literal(2_654_435_761, BigInteger)) % (
    literal(2**32, BigInteger)
)


class _Sampled(NamedTuple):
    document_key: int
    case_key: int | None
    features_key: int


def read_map(session: Session, corpus: Corpus, limit: int) -> CorpusMap:
    names = Case.given_name, Case.automatic_name, Case.automatic_short_name, Case.keywords
    largest = select(Case.key, Case.id, Case.size, *names)
    largest = largest.filter_by(corpus_key=corpus.key, status="open").where(Case.size > 0)
    largest = largest.order_by(Case.size.desc(), Case.key.desc()).limit(min(_MOST_CASES, limit))
    cases = {row.key: row for row in session.execute(largest)}
    sample = _sample(session, corpus, list(cases), limit) if cases else ()
    positions = _positions(session, corpus, sample)
    titles = titles_by_key(session, [each.document_key for each in sample])

    points = []
    by_case: dict[int | None, list[tuple[float, float]]] = {}
    for each, (x, y) in zip(sample, positions, strict=True):
        document_id, title = titles[each.document_key]
        case_id = None if each.case_key is None else cases[each.case_key].id
        points.append(MapPoint(document_id=document_id, title=title, case_id=case_id, x=x, y=y))
        by_case.setdefault(each.case_key, []).append((x, y))
    islands = []
    for key, case in cases.items():
        x, y = (round((min(axis) + max(axis)) / 2, 4) for axis in zip(*by_case[key], strict=True))
        name = case.given_name or case.automatic_name
        label = case.given_name or _label(case.keywords) or name
        short_name = case.given_name or case.automatic_short_name or name
        islands.append(
            MapCase(
                id=case.id, name=name, short_name=short_name, label=label, size=case.size, x=x, y=y
            )
        )
    return CorpusMap(document_count=corpus.document_count, cases=islands, points=points)


def _label(keywords: list[str]) -> str:
    """The first, and the next that does not repeat it."""
    if not keywords:
        return ""
    first = keywords[0]
    others = [word for word in keywords if word not in first and first not in word]
    return " ".join([first, *others[:1]])


def _sample(
    session: Session, corpus: Corpus, case_keys: list[int], limit: int
) -> tuple[_Sampled, ...]:
    """One document of each case, and the rest in proportion."""
    in_a_case = Membership.case_key.in_(case_keys)
    firsts = select(func.min(Membership.document_key)).where(in_a_case, ~Membership.is_comment)
    keys = list(session.scalars(firsts.group_by(Membership.case_key)))
    others = select(Membership.document_key).where(
        Membership.corpus_key == corpus.key,
        or_(in_a_case, Membership.case_key.is_(None)),
        ~Membership.is_comment,
        Membership.document_key.not_in(keys),
    )
    keys += session.scalars(others.order_by(_SHUFFLED).limit(limit - len(keys)))
    # One with no case may have no features yet, and so no place.
    read = (
        select(Membership.document_key, Membership.case_key, StoredFeatures.key)
        .join(StoredFeatures, StoredFeatures.document_key == Membership.document_key)
        .where(Membership.document_key.in_(keys))
    )
    return tuple(map(_Sampled._make, session.execute(read.order_by(Membership.document_key))))


def _layout_key(_session: Session, corpus: Corpus, sample: Sequence[_Sampled]) -> Hashable:
    """All that a layout depends on."""
    return corpus.key, corpus.created_at, corpus.epoch, sample


@cached(LRUCache(16), key=_layout_key, lock=threading.Lock())
def _positions(session: Session, corpus: Corpus, sample: Sequence[_Sampled]) -> list[list[float]]:
    describer = load_describer(session, corpus)
    signatures = describer.reader.signatures_by_key(session, [each.features_key for each in sample])
    cases = [each.case_key for each in sample]
    positions: list[list[float]] = lay_out(signatures, cases, describer.weights).round(4).tolist()
    return positions
