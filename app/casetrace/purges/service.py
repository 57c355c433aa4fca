from sqlalchemy import select
from sqlalchemy.orm import Session

from casetrace.core.errors import NotFound
from casetrace.core.pagination import Page, PageRequest, page_of_rows
from casetrace.corpora.tables import Corpus
from casetrace.purges.schemas import PurgeRead
from casetrace.purges.tables import Purge


def get_purge(session: Session, purge_id: str, *, lock: bool = False) -> Purge:
    query = select(Purge).filter_by(id=purge_id)
    purge = session.scalar(query.with_for_update() if lock else query)
    if purge is None or purge.corpus.deleted:
        raise NotFound(
            "purge_not_found",
            f"No purge has the id {purge_id!r}. GET /v1/corpora/NAME/purges lists a corpus's.",
        )
    return purge


def list_purges(session: Session, corpus: Corpus, page: PageRequest) -> Page[PurgeRead]:
    query = select(Purge).where(Purge.corpus_key == corpus.key)
    return page_of_rows(session, query, Purge.key, page, PurgeRead.model_validate, descending=True)
