from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Protocol, TypeVar

from anyio import CapacityLimiter, create_task_group, to_process
from fastapi import APIRouter, Depends, Query, Request, Response, status
from fastapi.concurrency import run_in_threadpool
from sqlalchemy.orm import Session

from casetrace.core.errors import Invalid, with_causes
from casetrace.core.pagination import Page
from casetrace.core.schemas import Failure
from casetrace.corpora.service import get_corpus
from casetrace.db.database import Database
from casetrace.imports import service, starting
from casetrace.imports.results import preview_file
from casetrace.imports.schemas import (
    ImportForm,
    ImportRead,
    ImportResult,
    PairImportForm,
    PreviewForm,
)
from casetrace.imports.tables import Destination
from casetrace.pairs.service import get_pair_set
from casetrace.purges.routes import get_purge
from casetrace.purges.schemas import PurgeRead
from casetrace.web.dependencies import (
    AppDatabase,
    AppQueue,
    AppSettings,
    CorpusName,
    IdempotencyKey,
    Paging,
    PairSetName,
)
from casetrace.web.guards import (
    ANY_CORPUS,
    CORPUS,
    NO_CORPUS,
    Owner,
    Turn,
    deletes,
    owner_of,
    reads,
    writes,
)
from casetrace.web.uploads import documented_form, receiving_upload
from casetrace.web.waiting import Waiting

T = TypeVar("T")

router = APIRouter(tags=["imports"])


def _corpus_name(session: Session, import_id: str) -> str | None:
    corpus = service.get_import(session, import_id).corpus
    return corpus.name if corpus else None


_IMPORT = owner_of("import_id", _corpus_name)
_PREVIEWS = CapacityLimiter(2)


class _Finder(Protocol):
    def __call__(self, session: Session, name: str, *, lock: bool = False) -> Destination: ...


@dataclass(frozen=True)
class _Starter:
    """What a request for an import is, wherever the file goes."""

    request: Request
    response: Response
    waiter: Waiting
    settings: AppSettings
    database: AppDatabase
    queue: AppQueue
    idempotency_key: IdempotencyKey = None
    dry_run: Annotated[bool, Query(description="The same as the form's field.")] = False

    async def start(
        self, owner: Owner, find: _Finder, name: str, form_type: type[ImportForm]
    ) -> ImportRead:
        await run_in_threadpool(self._check_exists, find, name)  # before the file is sent
        async with receiving_upload(self.request, self.settings, form_type.model_fields) as upload:
            form = form_type.from_fields(upload.fields)
            form.dry_run |= self.dry_run
            start = partial(
                starting.start_import,
                self.settings,
                self.database,
                self.queue,
                partial(find, name=name, lock=True),
                upload,
                form,
                self.idempotency_key,
            )
            import_id = await Turn(owner).run(self.request, start)
        self.response.headers["Location"] = f"/v1/imports/{import_id}"
        return await get_import(import_id, self.waiter, self.database)

    def _check_exists(self, find: _Finder, name: str) -> None:
        with self.database.read() as session:
            find(session, name)


Starter = Annotated[_Starter, Depends()]


@router.post(
    "/corpora/{name}/imports",
    dependencies=writes(CORPUS, whole_turn=False),
    status_code=status.HTTP_202_ACCEPTED,
    openapi_extra=documented_form(ImportForm),
)
async def import_documents(name: CorpusName, starter: Starter) -> ImportRead:
    """Queue the import of a CSV, Excel, JSON, feed, text or zip file. Most need no options."""
    return await starter.start(CORPUS, get_corpus, name, ImportForm)


@router.get("/corpora/{name}/imports", dependencies=reads(CORPUS))
def list_corpus_imports(name: CorpusName, page: Paging, database: AppDatabase) -> Page[ImportRead]:
    """Newest first."""
    with database.read() as session:
        return service.list_imports(session, get_corpus(session, name), page)


@router.post(
    "/pair-sets/{name}/imports",
    dependencies=writes(NO_CORPUS, whole_turn=False),
    status_code=status.HTTP_202_ACCEPTED,
    openapi_extra=documented_form(PairImportForm),
)
async def import_pairs(name: PairSetName, starter: Starter) -> ImportRead:
    """Queue the import of a file of labelled pairs, with or without a header."""
    return await starter.start(NO_CORPUS, get_pair_set, name, PairImportForm)


@router.get("/pair-sets/{name}/imports", dependencies=reads(NO_CORPUS))
def list_pair_imports(name: PairSetName, page: Paging, database: AppDatabase) -> Page[ImportRead]:
    """Newest first."""
    with database.read() as session:
        return service.list_imports(session, get_pair_set(session, name), page)


@router.post(
    "/imports/preview",
    dependencies=writes(ANY_CORPUS, whole_turn=False),
    openapi_extra=documented_form(PreviewForm),
)
async def preview_import(request: Request, settings: AppSettings) -> ImportResult:
    """What a dry run would give in an empty corpus. It needs no corpus and no worker."""
    async with receiving_upload(request, settings, PreviewForm.model_fields) as upload:
        form = PreviewForm.from_fields(upload.fields)
        form.read_options().check("documents")
        found = await _until_disconnect(
            request, partial(preview_file, settings, upload.path, upload.name, form)
        )
    if isinstance(found, Failure):
        causes = [cause.model_dump() for cause in found.causes]
        raise Invalid(found.code, with_causes(found.detail, causes))
    return found


@router.get("/imports/{import_id}", dependencies=reads(_IMPORT))
async def get_import(import_id: str, waiter: Waiting, database: AppDatabase) -> ImportRead:
    await waiter.until_finished(import_id)
    return await run_in_threadpool(_read_import, database, import_id)


@router.post("/imports/{import_id}/cancel", dependencies=deletes(_IMPORT))
def cancel_import(import_id: str, settings: AppSettings, database: AppDatabase) -> ImportRead:
    """What it has stored stays, as `result` says. One that has succeeded or failed is a 409."""
    return service.cancel_import(settings, database, import_id)


@router.delete(
    "/imports/{import_id}/documents",
    dependencies=deletes(_IMPORT, whole_turn=False),
    status_code=status.HTTP_202_ACCEPTED,
)
async def take_back_import(
    import_id: str,
    waiter: Waiting,
    request: Request,
    response: Response,
    settings: AppSettings,
    database: AppDatabase,
    queue: AppQueue,
) -> PurgeRead:
    """Queue a purge of the documents that it created. Those that it replaced stay as they are."""
    start = partial(starting.take_back, settings, database, queue, import_id)
    purge_id = await Turn(_IMPORT).run(request, start)
    response.headers["Location"] = f"/v1/purges/{purge_id}"
    return await get_purge(purge_id, waiter, database)


async def _until_disconnect(request: Request, read: Callable[[], T]) -> T:
    """In another process, which slows no other request and is killed if the client leaves."""

    async def cancel_on_disconnect() -> None:
        await request.receive()  # the body has been read, so nothing else can come
        group.cancel_scope.cancel()

    found: list[T] = []
    async with create_task_group() as group:
        group.start_soon(cancel_on_disconnect)
        found.append(await to_process.run_sync(read, cancellable=True, limiter=_PREVIEWS))
        group.cancel_scope.cancel()
    if not found:
        raise Invalid("invalid_request", "The request was broken off.")
    return found[0]


def _read_import(database: Database, import_id: str) -> ImportRead:
    with database.read() as session:
        return ImportRead.model_validate(service.get_import(session, import_id))
