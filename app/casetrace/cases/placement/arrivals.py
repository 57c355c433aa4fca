"""Gives new and edited documents their cases, and opens cases for those that agree."""

from collections.abc import Sequence

from sqlalchemy import Select, select, update
from sqlalchemy.orm import Session

from casetrace.cases.changes.change_set import ChangeSet
from casetrace.cases.changes.commit import commit
from casetrace.cases.describing import Describer
from casetrace.cases.features import FeatureStore
from casetrace.cases.placement.indexes import IndexCache, Indexes
from casetrace.cases.placement.receiving import note_edited
from casetrace.cases.tables import Membership, StoredFeatures
from casetrace.corpora.service import get_corpus
from casetrace.corpora.tables import Corpus
from casetrace.db.database import Database
from casetrace.db.tables import in_chunks
from casetrace.documents.tables import Document
from casetrace.documents.unreadable import NOT_A_DOCUMENTS_FAULT, unreadable_keys
from casetrace_models import Signature, TermWeights

MOST_AT_ONCE = 1000
"""The most documents that a request places before it answers. Workers place the rest."""

_FEW_LOOSE = 0.1
_SMALLEST_STEP = 100  # documents that are placed before their cases learn from them
_WORKER_BATCH = 300
_SMALL_EDIT = 0.5  # the least similarity to its old text that keeps a document in its case
_FOUNDER_CONFIDENCE = 0.5  # of a report that opened a case, but would not be placed in it


def due_documents(corpus: Corpus) -> Select[int]:
    due = select(Membership.document_key).filter_by(due=True, corpus_key=corpus.key)
    return due.order_by(Membership.document_key)


def place_some_due(indexes: Indexes, corpus_name: str) -> None:
    """One batch of the documents that a large post or an import left pending."""
    with indexes.database.read() as session:
        corpus = get_corpus(session, corpus_name)
        keys = session.scalars(due_documents(corpus).limit(_WORKER_BATCH)).all()
        store = FeatureStore(corpus)
        store.extract_ahead(session, keys)
    _place_or_set_aside(indexes, corpus_name, store, keys)


def retry_unreadable(database: Database, corpus: Corpus) -> None:
    """Make the documents that were set aside due, as an upgrade may have mended the fault."""
    with database.write() as session:
        corpus = get_corpus(session, corpus.name, lock=True)
        for keys in in_chunks(sorted(unreadable_keys(session, corpus.key))):
            features = update(StoredFeatures).where(StoredFeatures.document_key.in_(keys))
            session.execute(features.values(document_version=0))
            documents = session.scalars(select(Document).where(Document.key.in_(keys))).all()
            note_edited(session, corpus, documents)


def _place_or_set_aside(
    indexes: Indexes, corpus_name: str, store: FeatureStore, keys: Sequence[int]
) -> None:
    """If placing fails, each half is tried, until the documents at fault are found."""
    try:
        _place_if_due(indexes, corpus_name, store, keys)
    except NOT_A_DOCUMENTS_FAULT:
        raise
    except Exception as error:
        if len(keys) > 1:
            for half in (keys[: len(keys) // 2], keys[len(keys) // 2 :]):
                _place_or_set_aside(indexes, corpus_name, store, half)
            return
        with indexes.writing(corpus_name) as (session, corpus, cache):
            stored = store.store_aside(session, dict.fromkeys(keys, error))
            place(session, corpus, cache, store, stored)


def _place_if_due(
    indexes: Indexes, corpus_name: str, store: FeatureStore, keys: Sequence[int]
) -> None:
    with indexes.writing(corpus_name) as (session, corpus, cache):
        still_due = due_documents(corpus).where(Membership.document_key.in_(keys))
        place(session, corpus, cache, store, session.scalars(still_due).all())


def place(
    session: Session,
    corpus: Corpus,
    cache: IndexCache,
    store: FeatureStore,
    document_keys: Sequence[int],
) -> None:
    """The documents must be due. Before the first activation, only pinned ones have a case."""
    size, store = _SMALLEST_STEP, store if store.fits(corpus) else FeatureStore(corpus)
    while document_keys:
        keys, document_keys = document_keys[:size], document_keys[size:]
        cache.update(session, corpus)
        step = _Step(session, corpus, cache)
        loose = step.place_arrivals(store, keys)
        # Learning is most of the cost, and matters little while known cases take nearly all.
        size = size * 3 if len(loose) <= _FEW_LOOSE * len(keys) else _SMALLEST_STEP
        if loose:
            step.open_cases(loose)


class _Step:
    def __init__(self, session: Session, corpus: Corpus, cache: IndexCache) -> None:
        self._session, self._corpus, self._cache = session, corpus, cache
        self._describer = Describer(cache.reader, cache.weights)

    def place_arrivals(self, store: FeatureStore, keys: Sequence[int]) -> dict[int, Signature]:
        """Returns those that are left loose."""
        session, reader = self._session, self._cache.reader
        rows = (
            select(Document.key, Document.version, StoredFeatures.document_version)
            .outerjoin(StoredFeatures, StoredFeatures.document_key == Document.key)
            .where(Document.key.in_(keys))
        )
        versions, earlier = {}, {}
        for key, version, read_version in session.execute(rows):
            versions[key] = version
            if read_version is not None:
                earlier[key] = read_version
        old = reader.sign(store.current(session, earlier))  # another stamp's would mislead
        kept = {key: old[key] for key in old if earlier[key] == versions[key]}
        new = kept | reader.sign(store.store(session, sorted(versions.keys() - kept.keys())))

        change_set, to_place = self._change_set(), []
        for member in change_set.members(keys):
            key, signature = member.document_key, new[member.document_key]
            member.copy_key, member.silent = signature.copy_key, signature.is_silent
            member.due = False
            if member.case_key is not None:
                change_set.edited.add(key)
            if not self._corpus.activations or (member.home_key and member.merge_pinned):
                continue
            was = signature if earlier.get(key) == versions[key] else old.get(key)
            if member.home_key and was and _is_small_edit(was, signature, self._cache.weights):
                continue
            if member.is_pinned:  # its own pin would steer the index, so an undo places it
                member.go_home(None, None, by_arrival=True)
                continue
            to_place.append(member)

        loose = {}
        placements = self._cache.index.place_all([new[each.document_key] for each in to_place])
        for member, (case_key, confidence, _) in zip(to_place, placements, strict=True):
            member.go_home(case_key, confidence, by_arrival=True)
            if case_key is None and not member.silent:
                loose[member.document_key] = new[member.document_key]
        commit(change_set, self._describer)
        return loose

    def open_cases(self, loose: dict[int, Signature]) -> None:
        cache, least = self._cache, self._corpus.min_case_size
        cache.update_loose(self._session, self._corpus)
        for key in loose:
            if not cache.is_loose(key) or not (group := cache.index.gather(key, least)):
                continue
            change_set = self._change_set()
            founders = change_set.members(group)
            case_key = change_set.open_case()
            for member in founders:
                member.go_home(case_key, _FOUNDER_CONFIDENCE, by_arrival=True)
                cache.drop_loose(member.document_key)
            commit(change_set, self._describer)
            # At once, or the rest of the same incident would open a second case.
            self._place_again(case_key, loose | cache.reader.signatures(self._session, group))

    def _place_again(self, case_key: int, signatures: dict[int, Signature]) -> None:
        cache, change_set = self._cache, self._change_set()
        cache.update(self._session, self._corpus)
        members = [
            member
            for member in change_set.members(list(signatures))
            if member.case_key == case_key or cache.is_loose(member.document_key)
        ]
        placements = cache.index.place_all([signatures[each.document_key] for each in members])
        for member, placement in zip(members, placements, strict=True):
            if placement.case == case_key:
                member.go_home(case_key, placement.confidence, by_arrival=True)
                if cache.is_loose(member.document_key):
                    cache.drop_loose(member.document_key)
        commit(change_set, self._describer)

    def _change_set(self) -> ChangeSet:
        return ChangeSet(self._session, self._corpus, "arrival")


def _is_small_edit(old: Signature, new: Signature, weights: TermWeights) -> bool:
    """A run may have seen more in the document than the index would."""
    if new.is_silent:
        return old.is_silent
    return old.terms == new.terms or weights.similarity(old, new) >= _SMALL_EDIT
