"""Says which cases documents would join, and stores nothing."""

from collections.abc import Sequence

from sqlalchemy import select

from casetrace.cases.activation import catch_up
from casetrace.cases.features import FeatureStore
from casetrace.cases.indexes import Indexes, Reading
from casetrace.cases.schemas import Assigned
from casetrace.cases.tables import Case, Membership
from casetrace.corpora.service import get_corpus
from casetrace.documents.conversion import for_library
from casetrace.documents.intake import admit, check_count
from casetrace.documents.tables import Document
from casetrace.errors import Invalid
from casetrace.settings import Settings
from casetrace.tables import in_chunks
from casetrace_models import Signature

_PER_TURN = 100  # with the index, which posts wait for


def assign(
    settings: Settings, indexes: Indexes, corpus_name: str, given: Sequence[object]
) -> list[Assigned]:
    check_count(len(given), settings)
    with indexes.database.read() as session:
        corpus = get_corpus(session, corpus_name)
    documents = []
    for position, item in enumerate(given):
        try:
            documents.append(for_library(admit(item, corpus.timezone, settings)))
        except Invalid as error:
            raise Invalid(error.code, f"documents[{position}]: {error.detail}") from None
    if corpus.active_run_id is None:
        return [Assigned() for _ in documents]

    catch_up(indexes.database, corpus)
    answers: list[Assigned] = []
    for some in in_chunks(documents, _PER_TURN):
        features = FeatureStore(corpus).extract(some)
        with indexes.reading(corpus_name) as reading:
            signatures = Signature.of_features(features, reading.reader.lexicon)
            placements = [
                _place(reading, signature, document.repost_of)
                for document, signature in zip(some, signatures, strict=True)
            ]
            cases = select(Case.key, Case.id).where(Case.key.in_({key for key, _ in placements}))
            ids: dict[int, str] = dict(reading.session.execute(cases).all())
        answers += (
            Assigned(case_id=ids[key], confidence=round(confidence, 4)) if key else Assigned()
            for key, confidence in placements
        )
    return answers


def _place(
    reading: Reading, signature: Signature, repost_of: str | None
) -> tuple[int | None, float]:
    if not signature.is_silent or repost_of is None:
        return reading.index.place(signature)[:2]
    query = select(Membership).join(Document)
    query = query.where(Document.corpus_key == reading.corpus.key, Document.id == repost_of)
    original = reading.session.scalar(query)
    return (original.case_key, original.confidence or 0.0) if original else (None, 0.0)
