"""What the library gets to see of a document. The label is not part of it."""

import casetrace_models
from casetrace.documents.intake import NewDocument
from casetrace.documents.tables import Document


def for_library(document: Document | NewDocument) -> casetrace_models.Document:
    return casetrace_models.Document(
        id=document.id,
        title=document.title or "",
        text=document.text or "",
        repost_of=document.repost_of,
        published_at=document.published_at,
        elements=tuple(casetrace_models.Element(**element) for element in document.elements),
    )
