"""Reads what a run found."""

from sqlalchemy import select
from sqlalchemy.orm import Session, selectinload

from casetrace.core.pagination import Page, PageRequest, page_of_list, page_of_rows
from casetrace.runs.schemas import AssignmentRead, ClusterRead, Metrics, TopicRead
from casetrace.runs.service import get_run, require_success
from casetrace.runs.tables import Assignment, Cluster


def list_assignments(
    session: Session, run_id: str, cluster: int | None, page: PageRequest
) -> Page[AssignmentRead]:
    run = require_success(get_run(session, run_id))
    query = select(Assignment).filter_by(run_key=run.key)
    if cluster is not None:
        query = query.filter_by(cluster=cluster)
    present = AssignmentRead.model_validate
    return page_of_rows(session, query, Assignment.document_key, page, present)


def list_clusters(session: Session, run_id: str, page: PageRequest) -> Page[ClusterRead]:
    run = require_success(get_run(session, run_id))
    query = select(Cluster).filter_by(run_key=run.key)
    query = query.options(selectinload(Cluster.representatives))
    return page_of_rows(session, query, Cluster.cluster, page, ClusterRead.model_validate)


def list_topics(session: Session, run_id: str, page: PageRequest) -> Page[TopicRead]:
    run = require_success(get_run(session, run_id))
    topics = [TopicRead(topic=number, words=words) for number, words in enumerate(run.topics)]
    return page_of_list(topics, page)


def get_metrics(session: Session, run_id: str) -> Metrics:
    return Metrics.model_validate(require_success(get_run(session, run_id)).metrics)
