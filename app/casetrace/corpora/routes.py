from fastapi import APIRouter, status

from casetrace import deletion
from casetrace.core.pagination import Page
from casetrace.core.settings import Settings
from casetrace.corpora import service
from casetrace.corpora.schemas import AutoRun, CorpusCreate, CorpusRead, CorpusUpdate
from casetrace.db.database import Database
from casetrace.keys.schemas import Grant
from casetrace.runs.automatic import check_auto_run
from casetrace.web.dependencies import AppDatabase, AppSettings, CorpusName, Paging, RequestGrant
from casetrace.web.permissions import check_named_matcher

router = APIRouter(prefix="/corpora", tags=["corpora"])


@router.post("", status_code=status.HTTP_201_CREATED)
def create_corpus(
    body: CorpusCreate, database: AppDatabase, settings: AppSettings, grant: RequestGrant
) -> CorpusRead:
    """The name is the corpus's id and never changes. One that is taken is a 409."""
    grant.require_corpus(body.name)
    _check_rule(settings, database, grant, body.auto_run)
    with database.write() as session:
        return CorpusRead.model_validate(service.create_corpus(session, body))


@router.get("")
def list_corpora(page: Paging, database: AppDatabase, grant: RequestGrant) -> Page[CorpusRead]:
    """Those that the key reaches, oldest first."""
    with database.read() as session:
        return service.list_corpora(session, page, grant.corpora)


@router.get("/{name}")
def get_corpus(name: CorpusName, database: AppDatabase) -> CorpusRead:
    with database.read() as session:
        return CorpusRead.model_validate(service.get_corpus(session, name))


@router.patch("/{name}")
def update_corpus(
    name: CorpusName,
    body: CorpusUpdate,
    database: AppDatabase,
    settings: AppSettings,
    grant: RequestGrant,
) -> CorpusRead:
    _check_rule(settings, database, grant, body.auto_run)
    with database.write() as session:
        return CorpusRead.model_validate(service.update_corpus(session, name, body))


@router.delete("/{name}", status_code=status.HTTP_204_NO_CONTENT)
def delete_corpus(name: CorpusName, database: AppDatabase, settings: AppSettings) -> None:
    """Also deletes its documents, cases, imports, runs and models, and stops work under way."""
    deletion.delete_corpus(settings, database, name)


def _check_rule(settings: Settings, database: Database, grant: Grant, rule: AutoRun | None) -> None:
    check_auto_run(settings, rule)
    if rule and rule.request:
        check_named_matcher(database, grant, rule.request.params)
