"""Makes and stores documents' signatures."""

from collections.abc import Iterable, Sequence

from sqlalchemy import ColumnElement, Select, delete, insert, or_, select
from sqlalchemy.orm import Session

import casetrace_models
from casetrace.cases.tables import Membership, StoredSignature
from casetrace.corpora.tables import Corpus
from casetrace.documents.conversion import for_library
from casetrace.documents.tables import Document
from casetrace.schemas import digest
from casetrace.tables import in_chunks
from casetrace_models import Signature


class Signer:
    """Remembers what it signed, so that the slow part can be done before a write transaction."""

    def __init__(self, corpus: Corpus) -> None:
        self._words = corpus.stop_words, corpus.user_words
        self._lexicon = digest(self._words)[:16]
        self._signed: dict[casetrace_models.Document, Signature] = {}

    def sign(self, documents: Sequence[casetrace_models.Document]) -> list[Signature]:
        if new := [document for document in documents if document not in self._signed]:
            self._signed.update(zip(new, Signature.of(new, *self._words), strict=True))
        return [self._signed[document] for document in documents]

    def sign_ahead(self, session: Session, document_keys: Sequence[int]) -> None:
        for keys in in_chunks(document_keys):
            self.sign([for_library(document) for document in _documents(session, keys)])

    def store(self, session: Session, document_keys: Sequence[int]) -> dict[int, Signature]:
        """Replace these documents' signatures. The caller holds the corpus's lock."""
        stored: dict[int, Signature] = {}
        for keys in in_chunks(document_keys):
            documents = _documents(session, keys)
            signatures = self.sign([for_library(document) for document in documents])
            rows = []
            for document, signature in zip(documents, signatures, strict=True):
                stored[document.key] = signature
                rows.append(
                    {
                        "document_key": document.key,
                        "document_version": document.version,
                        "lexicon": self._lexicon,
                        "copy_key": signature.copy_key,
                        "silent": signature.is_silent,
                        "data": signature.to_bytes(),
                    }
                )
            if rows:
                old = delete(StoredSignature).where(StoredSignature.document_key.in_(keys))
                session.connection().execute(old)
                session.connection().execute(insert(StoredSignature), rows)
        return stored

    def unsigned(self, *conditions: ColumnElement[bool]) -> Select[int]:
        """Not an edited document that is due: its old signature shows how much it has changed."""
        stale = or_(
            StoredSignature.document_version != Document.version,
            StoredSignature.lexicon != self._lexicon,
        )
        return (
            select(Document.key)
            .join(Membership)
            .outerjoin(StoredSignature, StoredSignature.document_key == Document.key)
            .where(*conditions, StoredSignature.key.is_(None) | (stale & ~Membership.due))
            .order_by(Document.key)
        )


def load_signatures(session: Session, document_keys: Iterable[int]) -> dict[int, Signature]:
    """By document key, for those that have one."""
    found = {}
    for keys in in_chunks(list(document_keys)):
        query = select(StoredSignature.document_key, StoredSignature.data)
        for key, data in session.execute(query.where(StoredSignature.document_key.in_(keys))):
            found[key] = Signature.from_bytes(data)
    return found


def signatures_by_key(session: Session, keys: list[int]) -> list[Signature]:
    """In the order of `keys`, which are the signatures' own."""
    found: dict[int, bytes] = {}
    for some in in_chunks(keys):
        query = select(StoredSignature.key, StoredSignature.data)
        found.update(session.execute(query.where(StoredSignature.key.in_(some))).all())
    return [Signature.from_bytes(found[key]) for key in keys]


def _documents(session: Session, keys: Sequence[int]) -> Sequence[Document]:
    return session.scalars(select(Document).where(Document.key.in_(keys))).all()
