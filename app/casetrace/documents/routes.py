from typing import Annotated

from fastapi import APIRouter, Path, Query
from starlette.convertors import PathConvertor, register_url_convertor

from casetrace.corpora.service import get_corpus
from casetrace.documents import service
from casetrace.documents.schemas import DocumentRead
from casetrace.web.dependencies import AppDatabase, CorpusName
from casetrace.web.guards import CORPUS, reads


class _IdConvertor(PathConvertor):
    """Unlike `path`, never empty: `documents/` is the list, not a document with no id."""

    regex = ".+"


register_url_convertor("document_id", _IdConvertor())

router = APIRouter(prefix="/corpora/{name}/documents", tags=["documents"])

DocumentId = Annotated[str, Path(description="May hold slashes.", examples=["a1"])]
Since = Annotated[str | None, Query(description="Documents published at or after this time.")]
Until = Annotated[str | None, Query(description="Documents published before this time.")]


@router.get("/{document_id:document_id}", dependencies=reads(CORPUS))
def get_document(name: CorpusName, document_id: DocumentId, database: AppDatabase) -> DocumentRead:
    with database.read() as session:
        document = service.get_document(session, get_corpus(session, name), document_id)
        return DocumentRead.model_validate(document)
