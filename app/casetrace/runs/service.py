from collections.abc import Sequence

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from casetrace.core.errors import Conflict, Invalid, LimitExceeded, NotFound, coded
from casetrace.core.pagination import Page, PageRequest, page_of_rows
from casetrace.core.settings import Settings
from casetrace.corpora.service import lock_corpus_of
from casetrace.corpora.tables import Corpus
from casetrace.db.database import Database
from casetrace.documents.service import IS_REPORT
from casetrace.jobs import folders
from casetrace.runs.schemas import RunRead
from casetrace.runs.tables import Run


def get_run(session: Session, run_id: str) -> Run:
    return _found(session.scalar(select(Run).filter_by(id=run_id)), run_id)


def lock_run(session: Session, run_id: str) -> Run:
    """Locks the run's corpus and then the run: the one order in which all writers take them."""
    lock_corpus_of(session, select(Run.corpus_key).filter_by(id=run_id))
    return _found(session.scalar(select(Run).filter_by(id=run_id).with_for_update()), run_id)


def list_runs(session: Session, corpus: Corpus, page: PageRequest) -> Page[RunRead]:
    query = select(Run).where(Run.corpus_key == corpus.key)
    return page_of_rows(session, query, Run.key, page, RunRead.model_validate, descending=True)


def require_success(run: Run) -> Run:
    if run.status != "succeeded":
        raise Conflict(
            "run_not_succeeded",
            f"This run has no result: its status is {run.status}. "
            f"GET /v1/runs/{run.id}?wait=60 waits for its end and shows any error.",
        )
    return run


def should_activate(session: Session, run: Run) -> bool:
    """By default only a first run or a retraining does, never an experiment.

    Asked when the run ends: an experiment that was queued behind the first run is still one.
    """
    if run.activate is not None:
        return run.activate
    active_id = run.corpus.active_run_id
    return active_id is None or _recipe(get_run(session, active_id)) == _recipe(run)


def check_reports(
    session: Session,
    covered: Sequence[ColumnElement[bool]],
    n_clusters: int | None,
    settings: Settings,
) -> int:
    """Raises unless a run can be trained on the reports that it covers. Gives their number."""
    counts = select(func.count(), func.count().filter(IS_REPORT)).where(*covered)
    with_comments, n_documents = session.execute(counts).one()
    if with_comments and not n_documents:
        detail = (
            "The corpus has only comments, or only those within since and until, and a comment "
            "makes no case. Add the posts that they comment on, or store them without comment_of."
        )
        raise Invalid("no_documents", coded("only_comments", detail))
    if not n_documents:
        detail = (
            "The corpus has no documents, or none within since and until. "
            "Post some, or widen the dates."
        )
        raise Invalid("no_documents", coded("no_reports", detail))
    if n_documents > settings.max_run_documents:
        what = f"Narrow since and until: the run would have {n_documents:,} documents"
        raise LimitExceeded(
            what, settings.max_run_documents, "max_run_documents", found=n_documents
        )
    if n_clusters is not None and n_clusters > n_documents:
        detail = (
            f"n_clusters is {n_clusters}, but the run would have only {n_documents} documents. "
            "Lower n_clusters or add documents."
        )
        message = coded(
            "too_few_documents", detail, "n_clusters", n_clusters=n_clusters, documents=n_documents
        )
        raise Invalid("too_few_documents", message)
    return int(n_documents)


def _recipe(run: Run) -> tuple[object, ...]:
    # What was asked, not what it resolved to, so a nightly `{}` still counts after an upgrade.
    return (
        run.method,
        run.preset,
        run.granularity,
        run.requested_n_clusters,
        run.requested_device,
        run.requested_params,
    )


def _found(run: Run | None, run_id: str) -> Run:
    if run is None or run.corpus.deleted:
        raise NotFound(
            "run_not_found",
            f"No run has the id {run_id!r}. GET /v1/corpora/NAME/runs lists a corpus's runs.",
        )
    return run


def prune_models(settings: Settings, database: Database) -> None:
    """Remove the model files of old runs. Their results are in the database, and stay."""
    if settings.kept_run_models is None:
        return
    recency = func.row_number().over(partition_by=Run.corpus_key, order_by=Run.key.desc())
    runs = (
        select(Run.id, Corpus.active_run_id, recency.label("recency"))
        .join(Run.corpus)
        .where(Run.status == "succeeded")
        .subquery()
    )
    is_old = runs.c.recency > settings.kept_run_models
    is_idle = runs.c.id.is_distinct_from(runs.c.active_run_id)
    with database.read() as session:
        old_ids = set(session.scalars(select(runs.c.id).where(is_old, is_idle)))
    folders.remove_files(settings, old_ids.intersection(folders.jobs_with_files(settings)))
