"""Documents as a line each, for answers that mention many."""

from sqlalchemy import case, func, select
from sqlalchemy.orm import Session

import casetrace_models
from casetrace.dashboard.schemas import DocumentBrief
from casetrace.documents.tables import Document

_OPENING_CHARACTERS = 5000  # a first sentence, even behind markup
_LABEL_CHARACTERS = 80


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


def titles_by_key(session: Session, keys: list[int]) -> dict[int, tuple[str, str]]:
    """Ids and short titles, for thousands of documents: a text is read only for want of a title."""
    untitled = func.coalesce(func.trim(Document.title), "") == ""
    query = select(
        *(Document.key, Document.id),
        func.substr(Document.title, 1, _OPENING_CHARACTERS),
        case((untitled, func.substr(Document.text, 1, _OPENING_CHARACTERS))),
    )
    titles = {}
    for key, document_id, title, text in session.execute(query.where(Document.key.in_(keys))):
        opening = casetrace_models.Document(title=title or "", text=text or "")
        titles[key] = document_id, casetrace_models.headline(opening)[:_LABEL_CHARACTERS]
    return titles
