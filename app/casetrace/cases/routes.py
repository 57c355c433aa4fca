from functools import partial
from typing import Annotated, cast

from fastapi import APIRouter, Depends, Request, Response, status

from casetrace.cases import service
from casetrace.cases.activation import activating
from casetrace.cases.changes import feed
from casetrace.cases.corrections import correcting, known, undoing
from casetrace.cases.placement import assigning
from casetrace.cases.placement.indexes import Indexes
from casetrace.cases.schemas import (
    AssignedBatch,
    CaseCreate,
    CaseMerge,
    CaseRead,
    CaseUpdate,
    ChangePage,
    CorrectionRead,
    Move,
)
from casetrace.corpora.service import get_corpus
from casetrace.db.database import Database
from casetrace.documents.schemas import DocumentBatch
from casetrace.runs.routes import RUN, read_run
from casetrace.runs.schemas import RunRead
from casetrace.web.dependencies import AppDatabase, AppSettings, CorpusName
from casetrace.web.guards import CORPUS, KeyName, Turn, owner_of, reads, writes
from casetrace.web.problems import documented
from casetrace.web.waiting import Polling

router = APIRouter()


async def _indexes(request: Request) -> Indexes:
    return cast(Indexes, request.app.state.indexes)


AppIndexes = Annotated[Indexes, Depends(_indexes)]
CASE = owner_of("case_id", lambda session, id_: service.get_case(session, id_).corpus.name)
_CORRECTION = owner_of(
    "correction_id", lambda session, id_: service.get_correction(session, id_).corpus.name
)


@router.post(
    "/corpora/{name}/assign",
    # These wait for the corpus's index, as writers do for its lock.
    dependencies=[*reads(CORPUS), Turn(CORPUS, "assign").dependency],
    tags=["cases"],
)
def assign_documents(
    name: CorpusName, body: DocumentBatch, settings: AppSettings, indexes: AppIndexes
) -> AssignedBatch:
    """The case that each document would join if it were posted alone. Stores nothing."""
    with indexes.database.read() as session:
        corpus = get_corpus(session, name)
    activating.catch_up(indexes.database, corpus)
    return AssignedBatch(items=assigning.assign(settings, indexes, corpus, body.documents))


@router.post(
    "/corpora/{name}/cases",
    dependencies=writes(CORPUS),
    tags=["cases"],
    status_code=status.HTTP_201_CREATED,
)
def create_case(
    name: CorpusName,
    body: CaseCreate,
    response: Response,
    settings: AppSettings,
    indexes: AppIndexes,
    key: KeyName,
) -> CaseRead:
    """Pin documents to a new case, which is also how to split one. Or name a known case."""
    if body.keywords:
        case = known.create_known_case(settings, indexes, name, body, key)
    else:
        case = correcting.create_case(indexes.database, name, body, key)
    response.headers["Location"] = f"/v1/cases/{case.id}"
    return case


@router.patch("/cases/{case_id}", dependencies=writes(CASE), tags=["cases"], summary="Update Case")
def rename_case(case_id: str, body: CaseUpdate, database: AppDatabase, key: KeyName) -> CaseRead:
    """Set its name, stage, tags, note or muting. A merged case is a 409 with `merged_into`."""
    return correcting.update(database, case_id, body, key)


@router.post("/cases/{case_id}/merge", dependencies=writes(CASE), tags=["cases"])
def merge_cases(case_id: str, body: CaseMerge, database: AppDatabase, key: KeyName) -> CaseRead:
    """The named cases join this one, and the documents of all of them are pinned."""
    return correcting.merge(database, case_id, body.case_ids, key)


@router.post("/corpora/{name}/moves", dependencies=writes(CORPUS), tags=["cases"])
def move_documents(
    name: CorpusName, body: Move, database: AppDatabase, key: KeyName
) -> CorrectionRead:
    """Pin documents to a case, or to none. Their look-alikes that arrive later go the same way."""
    return correcting.move(database, name, body, key)


@router.delete(
    "/corrections/{correction_id}",
    dependencies=writes(_CORRECTION),
    tags=["cases"],
    status_code=status.HTTP_204_NO_CONTENT,
)
def undo_correction(correction_id: str, indexes: AppIndexes) -> None:
    """Any one can be undone. Those made since still hold."""
    undoing.undo(indexes, correction_id)


@router.get(
    "/corpora/{name}/changes",
    dependencies=reads(CORPUS),
    tags=["cases"],
    response_model_exclude_unset=True,
    responses={410: documented("The changes after this cursor have been pruned.")},
)
async def list_changes(name: CorpusName, poll: Polling, database: AppDatabase) -> ChangePage:
    """Oldest first, with no gaps. `wait` holds the answer until there is a change."""
    last, read = partial(_last_change, database, name), partial(_read_changes, database, name)
    return await poll.next_page(last, read)


@router.post("/runs/{run_id}/activate", dependencies=writes(RUN), tags=["runs"])
def activate_run(run_id: str, database: AppDatabase) -> RunRead:
    """Make a finished run's clusters its corpus's cases. An older run rolls the cases back."""
    activating.activate_run(database, run_id)
    return read_run(database, run_id)


def _last_change(database: Database, name: str) -> int:
    with database.read() as session:
        return get_corpus(session, name).last_change


def _read_changes(database: Database, name: str, after: int | None, limit: int) -> ChangePage:
    with database.read() as session:
        return feed.read_changes(session, get_corpus(session, name), after, limit)
