"""Keeps stored clusters true to the documents that are left."""

from sqlalchemy import and_, func, select
from sqlalchemy.orm import Session

from casetrace.documents.conversion import for_library
from casetrace.documents.tables import Document
from casetrace.runs.tables import Assignment, Cluster, Representative
from casetrace_models import headline


def clusters_holding(session: Session, document_key: int) -> list[Cluster]:
    membership = and_(Assignment.run_key == Cluster.run_key, Assignment.cluster == Cluster.cluster)
    query = select(Cluster).join(Assignment, membership)
    return list(session.scalars(query.where(Assignment.document_key == document_key)))


def refresh_after_deletion(session: Session, cluster: Cluster) -> None:
    """Count the cluster again and see that it has a name. One with no documents is removed."""
    members = (
        select(Document)
        .join(Assignment, Assignment.document_key == Document.key)
        .where(Assignment.run_key == cluster.run_key, Assignment.cluster == cluster.cluster)
    )
    extent = members.with_only_columns(
        func.count(Document.key), func.min(Document.published_at), func.max(Document.published_at)
    )
    size, first, last = session.execute(extent).one()
    if not size:
        session.delete(cluster)
        return
    cluster.size, cluster.first_published_at, cluster.last_published_at = size, first, last
    if not cluster.representatives:
        originals_first = Document.repost_of.is_not(None)
        surest = members.order_by(originals_first, Assignment.confidence.desc(), Document.key)
        heir = session.scalars(surest.limit(1)).one()
        title = headline(for_library(heir))
        cluster.representatives.append(Representative(rank=0, document_key=heir.key, title=title))
