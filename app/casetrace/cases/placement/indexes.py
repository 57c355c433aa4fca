"""Keeps each process's `CaseIndex` in step with the database, which is all that changes one."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import NamedTuple

from cachetools import LRUCache
from sqlalchemy import Select, bindparam, select
from sqlalchemy.orm import Session

from casetrace.cases.describing import Describer, load_describer
from casetrace.cases.features import FeatureStore, SignatureReader
from casetrace.cases.rules import Rule, Rules, load_rules
from casetrace.cases.tables import Case, CaseProfile, Membership, StoredFeatures
from casetrace.core.settings import Settings
from casetrace.corpora.service import get_corpus
from casetrace.corpora.tables import Corpus
from casetrace.db.database import Database
from casetrace_models import CaseIndex, Document, Profile, Signature, TermWeights

_MOST_OUTSIDERS = 200
_OUTSIDERS = (
    select(StoredFeatures.key)
    .join(Membership, Membership.document_key == StoredFeatures.document_key)
    .where(Membership.corpus_key == bindparam("corpus"), Membership.move_key.is_not(None))
    .where(Membership.case_key.is_(None), ~Membership.silent)
    .order_by(Membership.move_key.desc(), Membership.document_key.desc())
    .limit(_MOST_OUTSIDERS)
)
_CHANGED_CASES = (
    select(Case.key, Case.status, Case.just_announced, CaseProfile.data)
    .outerjoin(CaseProfile)
    .where(Case.corpus_key == bindparam("corpus"), Case.revision > bindparam("revision"))
    .order_by(Case.key)
)


def outsiders(corpus: Corpus) -> Select[int]:
    """The keys of the latest features that users pinned to no case."""
    return _OUTSIDERS.params(corpus=corpus.key)


class IndexCache:
    """One corpus's index. Each update reads only what has changed since the last."""

    index: CaseIndex
    reader: SignatureReader
    weights: TermWeights
    rules: Rules

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.forget()

    def forget(self) -> None:
        self._revision, self._epoch = -1, (-1, -1)
        self._cases: set[int] = set()
        self._outsiders: list[int] = []
        self._examples: dict[tuple[str, ...], list[Signature]] = {}
        self._loose: dict[int, tuple[int, str]] = {}  # by document: its features' key and copy key

    def update(self, session: Session, corpus: Corpus) -> None:
        if corpus.epoch != self._epoch:
            self.forget()
            describer = load_describer(session, corpus)
            self.reader, self.weights = describer.reader, describer.weights
            self.index = CaseIndex(self.weights)
        if corpus.revision != self._revision:
            self.rules = load_rules(session, corpus)
            self._update_cases(session, corpus)
            self._update_outsiders(session, corpus)
        self._revision, self._epoch = corpus.revision, corpus.epoch

    def update_loose(self, session: Session, corpus: Corpus, describer: Describer) -> None:
        """Apart from `update`, as only `gather` needs these."""
        query = (
            select(Membership.document_key, StoredFeatures.key, Membership.copy_key)
            .join(StoredFeatures, StoredFeatures.document_key == Membership.document_key)
            .where(Membership.corpus_key == corpus.key, Membership.assignment == "none")
            .where(~Membership.silent, Membership.copy_key.is_not(None))
            .order_by(Membership.document_key.desc())
            .limit(CaseIndex.MOST_LOOSE)
        )
        loose = {row[0]: (row[1], str(row[2])) for row in session.execute(query)}
        for document_key, _ in self._loose.items() - loose.items():
            self.drop_loose(document_key)
        new = sorted(loose.items() - self._loose.items())
        signatures = describer.signatures(session, [key for key, _ in new])
        for key, (_, copy_key) in new:
            # A repost has its original's copy key, so that it counts as a copy.
            self.index.put_loose(key, replace(signatures[key], copy_key=copy_key))
        self._loose = loose

    def is_loose(self, document_key: int) -> bool:
        return document_key in self._loose

    def drop_loose(self, document_key: int) -> None:
        del self._loose[document_key]
        self.index.drop_loose(document_key)

    def _update_cases(self, session: Session, corpus: Corpus) -> None:
        since = {"corpus": corpus.key, "revision": self._revision}
        for key, status, is_new, data in session.execute(_CHANGED_CASES, since):
            rule = self.rules.by_case.get(key) if status == "open" else None
            if data is not None or (rule and rule.examples):
                profile = Profile() if data is None else Profile.from_bytes(data)
                if rule and rule.examples:
                    profile = profile.extended(self._signed(corpus, rule), self.weights)
                if rule or corpus.places_early:
                    self.index.put_case(key, profile, "strict" if rule else "names")
                else:
                    self.index.put_case(key, profile, "region" if is_new else "none")
                self._cases.add(key)
            elif key in self._cases:
                self.index.drop_case(key)
                self._cases.remove(key)

    def _signed(self, corpus: Corpus, rule: Rule) -> list[Signature]:
        if rule.examples not in self._examples:
            features = FeatureStore(corpus).extract([Document(text=it) for it in rule.examples])
            self._examples[rule.examples] = Signature.of_features(features, self.reader.lexicon)
        return self._examples[rule.examples]

    def _update_outsiders(self, session: Session, corpus: Corpus) -> None:
        keys = list(session.scalars(outsiders(corpus)))
        if keys != self._outsiders:
            self.index.put_outsiders(self.reader.signatures_by_key(session, keys))
            self._outsiders = keys


class Reading(NamedTuple):
    """The index knows cases by `Case.key`, and has exactly the open ones that the session sees."""

    session: Session
    corpus: Corpus
    index: CaseIndex  # type: ignore[assignment]  # hides tuple.index, which nobody needs
    reader: SignatureReader
    weights: TermWeights


class Indexes:
    """The indexes of the corpora that this process used last. One thread has each at a time."""

    def __init__(self, settings: Settings, database: Database) -> None:
        self.database = database
        self._caches: LRUCache[int, IndexCache] = LRUCache(settings.cached_corpora)
        self._lock = threading.Lock()

    @contextmanager
    def reading(self, corpus_name: str, key: int | None = None) -> Iterator[Reading]:
        """A read transaction with its index. Keep it short: posts to the corpus wait for it.

        A caller that has just read the corpus gives its `key`, which saves a look-up.
        """
        if key is None:
            with self.database.read() as session:
                key = get_corpus(session, corpus_name).key
        while True:
            cache = self._cache_of(key)
            # The transaction begins under the lock, so the index is never ahead of it.
            with cache.lock, self.database.read() as session:
                corpus = get_corpus(session, corpus_name)
                if corpus.key == key:  # or it was deleted and made again just now
                    with _forgotten_on_error(cache):
                        cache.update(session, corpus)
                    yield Reading(session, corpus, cache.index, cache.reader, cache.weights)
                    return
                key = corpus.key

    @contextmanager
    def writing(self, corpus_name: str) -> Iterator[tuple[Session, Corpus, IndexCache]]:
        """A write transaction with the corpus locked, and a cache for the caller to update."""
        with ExitStack() as until_committed, self.database.write_much() as session:
            corpus = get_corpus(session, corpus_name, lock=True)
            cache = self._cache_of(corpus.key)
            until_committed.enter_context(cache.lock)
            until_committed.enter_context(_forgotten_on_error(cache))
            yield session, corpus, cache

    def _cache_of(self, corpus_key: int) -> IndexCache:
        with self._lock:
            return self._caches.setdefault(corpus_key, IndexCache())


@contextmanager
def _forgotten_on_error(cache: IndexCache) -> Iterator[None]:
    try:
        yield
    except BaseException:
        cache.forget()
        raise
