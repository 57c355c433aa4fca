from fastapi import APIRouter, status

from casetrace import deletion
from casetrace.corpora import service
from casetrace.corpora.schemas import CorpusCreate, CorpusRead, CorpusUpdate
from casetrace.pages import Page
from casetrace.runs.automatic import check_auto_run
from casetrace.web.dependencies import AppDatabase, AppSettings, CorpusName, Paging

router = APIRouter(prefix="/corpora", tags=["corpora"])


@router.post("", status_code=status.HTTP_201_CREATED)
def create_corpus(body: CorpusCreate, database: AppDatabase, settings: AppSettings) -> CorpusRead:
    """The name is the corpus's id and never changes. One that is taken is a 409."""
    check_auto_run(settings, body.auto_run)
    with database.write() as session:
        return CorpusRead.model_validate(service.create_corpus(session, body))


@router.get("")
def list_corpora(page: Paging, database: AppDatabase) -> Page[CorpusRead]:
    """Oldest first."""
    with database.read() as session:
        return service.list_corpora(session, page)


@router.get("/{name}")
def get_corpus(name: CorpusName, database: AppDatabase) -> CorpusRead:
    with database.read() as session:
        return CorpusRead.model_validate(service.get_corpus(session, name))


@router.patch("/{name}")
def update_corpus(
    name: CorpusName, body: CorpusUpdate, database: AppDatabase, settings: AppSettings
) -> CorpusRead:
    check_auto_run(settings, body.auto_run)
    with database.write() as session:
        return CorpusRead.model_validate(service.update_corpus(session, name, body))


@router.delete("/{name}", status_code=status.HTTP_204_NO_CONTENT)
def delete_corpus(name: CorpusName, database: AppDatabase, settings: AppSettings) -> None:
    """Also deletes its documents, cases, imports, runs and models, and stops work under way."""
    deletion.delete_corpus(settings, database, name)
