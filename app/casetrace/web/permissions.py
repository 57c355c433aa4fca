"""What a key may do. A new route is closed to a limited key unless its path names an owner."""

from collections.abc import Callable, Mapping
from typing import Any

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from sqlalchemy.orm import Session

from casetrace.cases.service import get_case, get_correction
from casetrace.core.errors import Forbidden
from casetrace.corpora.tables import Corpus
from casetrace.db.database import Database
from casetrace.imports.service import get_import
from casetrace.keys.schemas import Grant
from casetrace.matchers.service import get_matcher
from casetrace.purges.service import get_purge
from casetrace.runs.service import get_run
from casetrace.web.dependencies import grant_of, resources_of

_POSTS_THAT_STORE_NOTHING = {"assign_documents", "score_pairs"}
_SAME_FOR_EVERYONE = {"list_methods", "get_matcher_options"}
_HOLD_TO_THE_GRANT_THEMSELVES = {"list_corpora", "create_corpus", "list_matchers", "start_matcher"}


def _corpus_of(get: Callable[[Session, str], Any]) -> Callable[[Session, str], str | None]:
    def find(session: Session, identifier: str) -> str | None:
        corpus_key = get(session, identifier).corpus_key
        return None if corpus_key is None else session.get_one(Corpus, corpus_key).name

    return find


# For /v1/COLLECTION/IDENTIFIER and all below it: the name of the corpus that it belongs to.
_OWNERS: dict[str, Callable[[Session, str], str | None]] = {
    "cases": _corpus_of(get_case),
    "corrections": _corpus_of(get_correction),
    "imports": _corpus_of(get_import),
    "purges": _corpus_of(get_purge),
    "runs": _corpus_of(get_run),
    "matchers": lambda session, name: get_matcher(session, name).corpus,
}


async def authorize(request: Request) -> None:
    """A dependency of every route that is not open."""
    grant, operation = grant_of(request), request.scope["route"].name
    if grant.read_only and request.method != "GET" and operation not in _POSTS_THAT_STORE_NOTHING:
        detail = f"Key {grant.key_name!r} can only read. Use a read-write key."
        raise Forbidden("read_only_key", detail)
    if grant.corpora is None or operation in _SAME_FOR_EVERYONE | _HOLD_TO_THE_GRANT_THEMSELVES:
        return
    grant.require_corpus(await _find_owner(request))


def check_named_matcher(database: Database, grant: Grant, params: Mapping[str, Any]) -> None:
    """A run's `params` can reach into another corpus, through a matcher mined from it."""
    name = params.get("matcher")
    if grant.corpora is not None and name and isinstance(name, str):
        grant.require_corpus(_read_owner(database, "matchers", name))


async def _find_owner(request: Request) -> str | None:
    match request.scope["path"].split("/"):
        case ["", "v1", "corpora", str(name), *_]:
            return name
        case ["", "v1", collection, identifier, *_] if collection in _OWNERS:
            database = resources_of(request).database
            return await run_in_threadpool(_read_owner, database, collection, identifier)
    return None


def _read_owner(database: Database, collection: str, identifier: str) -> str | None:
    with database.read() as session:
        return _OWNERS[collection](session, identifier)
