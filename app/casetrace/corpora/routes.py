from fastapi import APIRouter

from casetrace.core.pagination import Page
from casetrace.corpora import service
from casetrace.corpora.schemas import CorpusRead
from casetrace.web.dependencies import AppDatabase, CorpusName, Paging
from casetrace.web.guards import ANY_CORPUS, CORPUS, RequestGrant, reads

router = APIRouter(prefix="/corpora", tags=["corpora"])


@router.get("", dependencies=reads(ANY_CORPUS))
def list_corpora(page: Paging, database: AppDatabase, grant: RequestGrant) -> Page[CorpusRead]:
    """Those that the key reaches, oldest first."""
    with database.read() as session:
        return service.list_corpora(session, page, grant.corpora)


@router.get("/{name}", dependencies=reads(CORPUS))
def get_corpus(name: CorpusName, database: AppDatabase) -> CorpusRead:
    with database.read() as session:
        return CorpusRead.model_validate(service.get_corpus(session, name))
