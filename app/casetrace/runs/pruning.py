"""Removes the model files of old runs. Their results are in the database, and stay."""

from sqlalchemy import func, select

from casetrace.core.settings import Settings
from casetrace.corpora.tables import Corpus
from casetrace.db.database import Database
from casetrace.jobs import folders
from casetrace.runs.tables import Run


def prune_models(settings: Settings, database: Database) -> None:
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
