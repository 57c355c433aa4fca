"""Documents as a line each, for answers that mention many."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

import casetrace_models
from casetrace.dashboard.schemas import DocumentBrief
from casetrace.documents.tables import Document

_OPENING_CHARACTERS = 5000  # a first sentence, even behind markup


def briefs_by_key(session: Session, keys: list[int]) -> dict[int, DocumentBrief]:
    query = select(
        *(Document.key, Document.id, Document.url, Document.source, Document.published_at),
        func.substr(Document.title, 1, _OPENING_CHARACTERS).label("title"),
        func.substr(Document.text, 1, _OPENING_CHARACTERS).label("text"),
    )
    briefs = {}
    for row in session.execute(query.where(Document.key.in_(keys))):
        opening = casetrace_models.Document(title=row.title or "", text=row.text or "")
        title = casetrace_models.headline(opening)
        briefs[row.key] = DocumentBrief.model_validate(row._asdict() | {"title": title})
    return briefs
