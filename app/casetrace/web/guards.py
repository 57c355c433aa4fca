"""What a route needs before it runs: a key's permission and, to write, a turn and room on the disk.

Each route declares it, as in `dependencies=reads(RUN)`.
"""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Annotated, TypeVar, cast

from fastapi import Depends, Request, params
from fastapi.concurrency import run_in_threadpool
from sqlalchemy.orm import Session

from casetrace.core.errors import Forbidden, NotFound
from casetrace.db import disk_space
from casetrace.web.dependencies import AppDatabase, resources_of
from casetrace.web.urls import route_path

T = TypeVar("T")

GRANT = "casetrace.grant"  # where authentication leaves it in a request's scope

Owner = Callable[[Request], Awaitable[str | None]]
"""Finds the name of the corpus that a request is about, or None if it belongs to no corpus."""


@dataclass(frozen=True)
class Grant:
    """What a request may do."""

    key_name: str | None  # None on a service that has never had a key
    read_only: bool = False
    corpora: frozenset[str] | None = None  # None for everything

    def require_corpus(self, name: str | None) -> None:
        """None stands for whatever belongs to no corpus, such as a pair set."""
        if self.corpora is not None and name not in self.corpora:
            raise Forbidden(
                "corpus_not_allowed",
                f"Key {self.key_name!r} reaches only what belongs to these corpora: "
                f"{', '.join(sorted(self.corpora))}. Use another key.",
            )


@dataclass(frozen=True)
class Permission:
    stores: bool
    owner: Owner | None

    async def __call__(self, request: Request) -> None:
        grant = await _grant(request)
        if grant.read_only and self.stores:
            detail = f"Key {grant.key_name!r} can only read. Use a read-write key."
            raise Forbidden("read_only_key", detail)
        if grant.corpora is not None and self.owner is not None:
            grant.require_corpus(await self.owner(request))


@dataclass(frozen=True)
class Turn:
    """A place in the write queue of the request's corpus."""

    owner: Owner | None
    purpose: str = "write"

    async def __call__(self, request: Request) -> AsyncIterator[None]:
        corpus = None
        with suppress(NotFound):  # the route says so, once it has checked the request
            corpus = await self.owner(request) if self.owner else None
        subject = corpus or tuple(route_path(request.scope).split("/")[:4])  # such as a pair set
        async with resources_of(request).write_queues.turn((self.purpose, subject)):
            yield

    async def run(self, request: Request, write: Callable[[], T]) -> T:
        async with asynccontextmanager(self)(request):
            return await run_in_threadpool(write)

    @property
    def dependency(self) -> params.Depends:
        return params.Depends(self, scope="function")


def reads(owner: Owner | None) -> list[params.Depends]:
    """Also for a POST that stores nothing."""
    return [Depends(Permission(stores=False, owner=owner))]


def writes(owner: Owner | None, *, whole_turn: bool = True) -> list[params.Depends]:
    """A route that uploads or takes `?wait=` has no `whole_turn`: it writes by `Turn.run`."""
    return _changes(owner, whole_turn, _require_room)


def deletes(owner: Owner | None, *, whole_turn: bool = True) -> list[params.Depends]:
    """As `writes`, for a route that frees room or stops work, and so must work on a full disk."""
    return _changes(owner, whole_turn, _release_reserve)


def _changes(
    owner: Owner | None, whole_turn: bool, see_to_room: Callable[[AppDatabase], None]
) -> list[params.Depends]:
    turn = [Turn(owner).dependency] if whole_turn else []
    return [Depends(Permission(stores=True, owner=owner)), *turn, Depends(see_to_room)]


def _require_room(database: AppDatabase) -> None:
    disk_space.require_room(database)


def _release_reserve(database: AppDatabase) -> None:
    disk_space.release_reserve(database)


def owner_of(parameter: str, find: Callable[[Session, str], str | None]) -> Owner:
    """`find` gives the corpus's name for the value of a path parameter."""

    def read(request: Request) -> str | None:
        with resources_of(request).database.read() as session:
            return find(session, request.path_params[parameter])

    return lambda request: run_in_threadpool(read, request)


async def _named_corpus(request: Request) -> str:
    return cast(str, request.path_params["name"])


async def _no_corpus(_request: Request) -> None:
    return None


CORPUS: Owner = _named_corpus
NO_CORPUS: Owner = _no_corpus  # closed to a key that is limited to corpora
ANY_CORPUS = None  # the route is the same for every key, or asks the grant itself


# These are async only so that FastAPI does not send each to a thread.
async def _grant(request: Request) -> Grant:
    return cast(Grant, request.scope[GRANT])


async def _key_name(request: Request) -> str | None:
    return (await _grant(request)).key_name


RequestGrant = Annotated[Grant, Depends(_grant)]
KeyName = Annotated[str | None, Depends(_key_name)]
