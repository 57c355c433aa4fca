"""Why a document is in its case, or in none."""

import heapq
from collections.abc import Iterable, Mapping

from sqlalchemy import select
from sqlalchemy.orm import Session

from casetrace.cases.features import FeatureStore
from casetrace.cases.placement.indexes import Indexes
from casetrace.cases.rules import Rules, load_rules
from casetrace.cases.tables import Case, Correction, Membership, Pin
from casetrace.core.schemas import ElementRead
from casetrace.corpora.service import get_corpus
from casetrace.corpora.tables import Corpus
from casetrace.dashboard.briefs import briefs_by_key
from casetrace.dashboard.filters import members_of
from casetrace.dashboard.schemas import Explanation, NearReport, Reason, RunnerUp
from casetrace.documents.service import for_library, get_document
from casetrace.documents.tables import Document
from casetrace_models import CaseIndex, Features, Profile, Signature, TermWeights

_LONGEST_CHAIN = 20
_NEAREST_SHOWN = 5
_MOST_COMPARED = 300


def explain(indexes: Indexes, corpus_name: str, document_id: str) -> Explanation:
    """Posts wait for the index, so reading the text comes before it and comparing reports after."""
    with indexes.database.read() as session:
        corpus = get_corpus(session, corpus_name)
        document = get_document(session, corpus, document_id)
        speaker, features = _speaker(session, corpus, document)
    follows = None if speaker is document else speaker.id

    with indexes.reading(corpus_name) as (session, corpus, index, reader, weights):
        [signature] = Signature.of_features([features], reader.lexicon)
        member = session.get_one(Membership, get_document(session, corpus, document_id).key)
        case = member.case
        rival_key = _runner_up(index, signature, member.case_key)
        rival = None if rival_key is None else session.get_one(Case, rival_key)
        runner_up = _describe(index, signature, rival) if rival else None
        pin = _pinned_by(session, member)
        explanation = Explanation(
            document_id=document_id,
            case_id=case.id if case else None,
            case_name=case.name if case else None,
            assignment=member.assignment,
            confidence=member.confidence,
            reason=_reason(
                corpus, load_rules(session, corpus), member, pin, is_repost=follows is not None
            ),
            correction_id=pin.id if pin else None,
            follows=follows,
            shared_elements=[],
            shared_words=[],
            conflicts=runner_up.conflicts if runner_up and not case else [],
            nearest_reports=[],
            runner_up=runner_up,
        )

    if compared := case or rival:
        with indexes.database.read() as session:
            others = reader.signatures(session, _reports_to_compare(session, compared, member))
            nearest = _nearest_reports(session, compared, others, signature, weights)
        explanation.nearest_reports = nearest
        if case:
            rest = _rest_of_case(signature, others.values(), weights)
            explanation.shared_elements, explanation.shared_words = _shared(rest, signature, 0)
            explanation.conflicts = rest.conflicts(signature, 0)
    return explanation


def _speaker(session: Session, corpus: Corpus, document: Document) -> tuple[Document, Features]:
    """The document, or the report that it comments on, or reposts with no words of its own."""
    store = FeatureStore(corpus)
    own = _features(session, store, document)
    speaker, features = document, own
    for _ in range(_LONGEST_CHAIN):
        if features.words and not speaker.comment_of:
            return speaker, features
        followed = select(Document).filter_by(
            corpus_key=corpus.key, id=speaker.comment_of or speaker.repost_of
        )
        original = session.scalar(followed)
        if original is None or (original.comment_of and not speaker.comment_of):
            break
        speaker, features = original, _features(session, store, original)
    return document, own


def _features(session: Session, store: FeatureStore, document: Document) -> Features:
    stored = store.current(session, {document.key: document.version})
    return stored.get(document.key) or store.extract([for_library(document)])[0]


def _runner_up(index: CaseIndex, signature: Signature, own_key: int | None) -> int | None:
    placement = index.place(signature)
    ranked = [placement.case, placement.runner_up]
    if own_key is not None and placement.runner_up == own_key:
        # Of a report that fits nowhere well, the index names only the one closest case.
        ranked += [key for key, _ in index.related(own_key, 1)]
    return next((key for key in ranked if key not in (None, own_key)), None)


def _describe(index: CaseIndex, signature: Signature, case: Case) -> RunnerUp:
    elements, words = _shared(index, signature, case.key)
    return RunnerUp(
        case_id=case.id,
        name=case.name,
        short_name=case.short_name,
        shared_elements=elements,
        shared_words=words,
        conflicts=index.conflicts(signature, case.key),
    )


def _rest_of_case(
    signature: Signature, members: Iterable[Signature], weights: TermWeights
) -> CaseIndex:
    """As case 0. The stored profile has the report's own day, words and names in it."""
    rest = [each for each in members if each.copy_key != signature.copy_key]
    index = CaseIndex(weights)
    index.put_case(0, Profile.of(rest or [signature], weights))  # a case may be only copies
    return index


def _shared(
    index: CaseIndex, signature: Signature, key: int
) -> tuple[list[ElementRead], list[str]]:
    elements, words = index.shared(signature, key)
    return list(map(ElementRead.model_validate, elements)), words


def _reason(
    corpus: Corpus, rules: Rules, member: Membership, pin: Correction | None, *, is_repost: bool
) -> Reason:
    if member.is_comment:
        return "comment"
    if member.move_key is not None:
        return "keywords" if member.move_key in rules.correction_keys else "move"
    if pin is not None:
        return "merge" if pin.type == "merge" else "split"
    if member.assignment == "pending" or (member.case is None and not corpus.places_arrivals):
        return "not_yet"
    if is_repost:
        return "repost"
    if member.case is None:
        return "no_words" if member.silent else "no_match"
    return "arrival" if member.by_arrival else "run"


def _pinned_by(session: Session, member: Membership) -> Correction | None:
    pins = select(Correction).join(Pin).where(Pin.document_key == member.document_key)
    if member.move_key is not None:
        pins = pins.where(Correction.key == member.move_key)
    return session.scalar(pins.order_by(Correction.key.desc()).limit(1))


def _nearest_reports(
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
    nearest = heapq.nlargest(_NEAREST_SHOWN, similarities, key=similarities.__getitem__)
    briefs = briefs_by_key(session, nearest)
    return [
        NearReport(**dict(briefs[key]), case_id=case.id, similarity=similarities[key])
        for key in nearest
        if similarities[key] > 0
    ]


def _reports_to_compare(session: Session, case: Case, member: Membership) -> list[int]:
    """All of a small case. Of a large one, those published just before and after the document."""
    others = select(Membership.document_key).where(
        members_of(case.key),
        Membership.document_key != member.document_key,
        ~Membership.silent,
    )
    if case.size <= _MOST_COMPARED:
        return list(session.scalars(others))
    date, moment = Membership.published_at, member.published_at or case.last_published_at
    parts = [others.where(date.is_(None))]
    if moment is not None:
        parts.append(others.where(date <= moment).order_by(date.desc()))
        parts.append(others.where(date > moment).order_by(date))
    return [
        key for part in parts for key in session.scalars(part.limit(_MOST_COMPARED // len(parts)))
    ]
