from fastapi import APIRouter, status

from casetrace.core.pagination import Page
from casetrace.pairs import posting, service
from casetrace.pairs.schemas import PairBatch, PairRead, PairReceipt, PairSetCreate, PairSetRead
from casetrace.pairs.tables import Split
from casetrace.web.dependencies import AppDatabase, AppSettings, Paging, PairSetName
from casetrace.web.guards import NO_CORPUS, reads, writes

router = APIRouter(prefix="/pair-sets", tags=["pair sets"])


@router.post("", dependencies=writes(NO_CORPUS), status_code=status.HTTP_201_CREATED)
def create_pair_set(body: PairSetCreate, database: AppDatabase) -> PairSetRead:
    """The name is the set's id and never changes. One that is taken is a 409."""
    with database.write() as session:
        return PairSetRead.model_validate(service.create_pair_set(session, body.name))


@router.get("", dependencies=reads(NO_CORPUS))
def list_pair_sets(page: Paging, database: AppDatabase) -> Page[PairSetRead]:
    """Oldest first."""
    with database.read() as session:
        return service.list_pair_sets(session, page)


@router.get("/{name}", dependencies=reads(NO_CORPUS))
def get_pair_set(name: PairSetName, database: AppDatabase) -> PairSetRead:
    with database.read() as session:
        return PairSetRead.model_validate(service.get_pair_set(session, name))


@router.post("/{name}/pairs", dependencies=writes(NO_CORPUS))
def post_pairs(
    name: PairSetName, body: PairBatch, database: AppDatabase, settings: AppSettings
) -> PairReceipt:
    """All or nothing. A pair that its split has already is not added again, but takes the label."""
    return posting.post_pairs(settings, database, name, body.pairs)


@router.get("/{name}/pairs", dependencies=reads(NO_CORPUS))
def list_pairs(
    name: PairSetName, page: Paging, database: AppDatabase, split: Split | None = None
) -> Page[PairRead]:
    """In the order in which they were first received."""
    with database.read() as session:
        return service.list_pairs(session, service.get_pair_set(session, name), split, page)
