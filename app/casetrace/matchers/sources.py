"""What a matcher learns from: the pairs of pair sets, or the clusters of a run."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

import casetrace_models
from casetrace.core.errors import Conflict, Invalid, from_library
from casetrace.corpora.tables import Corpus
from casetrace.documents.service import IS_REPORT, for_library
from casetrace.documents.tables import Document, UnreadableDocument
from casetrace.pairs.tables import SPLITS, Pair, PairSet, Split
from casetrace.runs.tables import Assignment, Cluster, Run


def check_pair_sets(pair_sets: Sequence[PairSet]) -> None:
    def pooled(split: Split) -> tuple[int, int]:
        zeros, ones = zip(*(each.label_counts[split] for each in pair_sets), strict=True)
        return sum(zeros), sum(ones)

    try:
        casetrace_models.Matcher.check_counts(train=pooled("train"), dev=pooled("dev"))
    except casetrace_models.DataError as error:
        raise Invalid("unusable_pairs", from_library(error, f"pair_sets: {error}")) from None


def check_corpus(session: Session, corpus: Corpus) -> str:
    """Returns the id of the run to mine."""
    if corpus.active_run_id is None:
        raise Conflict(
            "no_active_run",
            f"Corpus {corpus.name!r} has no active run to mine pairs from. "
            f"Start one with POST /v1/corpora/{corpus.name}/runs, and wait for its end.",
        )
    sizes = select(Cluster.size).join(Run).where(Run.id == corpus.active_run_id)
    try:
        casetrace_models.Matcher.check_cases(list(session.scalars(sizes)))
    except casetrace_models.DataError as error:
        raise Invalid("too_few_cases", from_library(error, f"corpus: {error}")) from None
    return corpus.active_run_id


def read_pairs(session: Session, names: Sequence[str]) -> dict[Split, list[casetrace_models.Pair]]:
    query = (
        select(Pair.split, Pair.text_a, Pair.text_b, Pair.label)
        .join(PairSet)
        .where(PairSet.name.in_(names))
        .order_by(Pair.pair_set_key, Pair.key)
    )
    pairs: dict[Split, list[casetrace_models.Pair]] = {split: [] for split in SPLITS}
    for split, text_a, text_b, label in session.execute(query.execution_options(yield_per=10_000)):
        pairs[split].append(casetrace_models.Pair(text_a, text_b, label))
    return pairs


def read_cases(session: Session, run_id: str) -> tuple[list[casetrace_models.Document], list[int]]:
    """A run's reports and their clusters. One rewritten since may belong elsewhere by now."""
    query = (
        select(Document, Assignment.cluster)
        .join(Assignment, Assignment.document_key == Document.key)
        .join(Run, Run.key == Assignment.run_key)
        .where(Run.id == run_id, Assignment.document_version == Document.version)
        .where(IS_REPORT, Document.key.not_in(select(UnreadableDocument.document_key)))
        .order_by(Assignment.document_key)
    )
    documents, clusters = [], []
    for document, cluster in session.execute(query.execution_options(yield_per=1000)):
        documents.append(for_library(document))
        clusters.append(casetrace_models.ALONE if cluster is None else cluster)
    return documents, clusters
