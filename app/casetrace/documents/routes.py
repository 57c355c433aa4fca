from typing import Annotated, Literal

from fastapi import APIRouter, Path, Query, status
from starlette.convertors import PathConvertor, register_url_convertor

from casetrace import deletion
from casetrace.cases.tables import AssignmentState
from casetrace.core.pagination import Page
from casetrace.core.times import parse_window
from casetrace.corpora.service import get_corpus
from casetrace.documents import posting, service
from casetrace.documents.schemas import BatchReceipt, DocumentBatch, DocumentRead
from casetrace.web.dependencies import AppDatabase, AppIndexes, AppSettings, CorpusName, Paging


class _IdConvertor(PathConvertor):
    """Unlike `path`, never empty: `documents/` is the list, not a document with no id."""

    regex = ".+"


register_url_convertor("document_id", _IdConvertor())

router = APIRouter(prefix="/corpora/{name}/documents", tags=["documents"])

DocumentId = Annotated[str, Path(description="May hold slashes.", examples=["a1"])]
Since = Annotated[str | None, Query(description="Documents published at or after this time.")]
Until = Annotated[str | None, Query(description="Documents published before this time.")]


@router.post("")
def post_documents(
    name: CorpusName,
    body: DocumentBatch,
    indexes: AppIndexes,
    settings: AppSettings,
    on_error: Literal["fail", "skip"] = "fail",
) -> BatchReceipt:
    """A document replaces the one with its id. All or nothing, unless `on_error` is `skip`."""
    skip_bad = on_error == "skip"
    return posting.post_documents(settings, indexes, name, body.documents, skip_bad=skip_bad)


@router.get("")
def list_documents(
    name: CorpusName,
    page: Paging,
    database: AppDatabase,
    ids: Annotated[list[str] | None, Query(alias="id", max_length=1000)] = None,
    q: Annotated[
        str | None,
        Query(max_length=500, description="A phrase of the title or text, in any case or script."),
    ] = None,
    source: str | None = None,
    case_id: Annotated[str | None, Query(description="A merged id stands for its heir.")] = None,
    assignment: AssignmentState | None = None,
    since: Since = None,
    until: Until = None,
) -> Page[DocumentRead]:
    """In the order in which they were first received."""
    with database.read() as session:
        corpus = get_corpus(session, name)
        window = parse_window(since, until, corpus.timezone)
        return service.list_documents(
            session,
            corpus,
            page,
            window=window,
            ids=ids,
            phrase=q,
            source=source,
            case_id=case_id,
            assignment=assignment,
        )


@router.get("/{document_id:document_id}")
def get_document(name: CorpusName, document_id: DocumentId, database: AppDatabase) -> DocumentRead:
    with database.read() as session:
        document = service.get_document(session, get_corpus(session, name), document_id)
        return DocumentRead.model_validate(document)


@router.delete("/{document_id:document_id}", status_code=status.HTTP_204_NO_CONTENT)
def delete_document(name: CorpusName, document_id: DocumentId, database: AppDatabase) -> None:
    """Also takes it out of its case, and its words out of every run. Scores stay."""
    deletion.delete_document(database, name, document_id)
