"""Reads alerts, each with the headlines that its documents and cases have now."""

from collections.abc import Sequence
from datetime import date, timedelta

from sqlalchemy import Select, delete, func, select
from sqlalchemy.orm import Session

from casetrace.briefings.pages.text import has_chinese
from casetrace.briefings.pages.wording import Wording
from casetrace.cases.service import heir_of, load_cases
from casetrace.core.errors import Gone, NotFound
from casetrace.core.pagination import Page, PageRequest, cursor_after
from casetrace.core.settings import Settings
from casetrace.core.times import now
from casetrace.corpora.tables import Corpus
from casetrace.dashboard.briefs import briefs_by_key
from casetrace.dashboard.schemas import DocumentBrief
from casetrace.db.database import Database
from casetrace.db.tables import in_chunks
from casetrace.watches.raising import Finding
from casetrace.watches.schemas import AlertPage, AlertRead, Delivery, FindingRead
from casetrace.watches.tables import Alert, AlertType

_MOST_PRUNED_AT_ONCE = 20_000


def get_alert(session: Session, alert_id: str) -> Alert:
    alert = session.scalar(select(Alert).filter_by(id=alert_id))
    if alert is None or alert.corpus.deleted:
        raise NotFound(
            "alert_not_found",
            f"No alert has the id {alert_id!r}. GET /v1/corpora/NAME/alerts lists a corpus's.",
        )
    return alert


def list_alerts(
    session: Session,
    corpus: Corpus,
    after: int | None,
    limit: int,
    *,
    watch_id: str | None,
    kind: AlertType | None,
) -> AlertPage:
    """With no cursor, from the oldest alert that is kept."""
    if after is not None and not corpus.last_pruned_alert <= after <= corpus.last_alert:
        raise Gone(
            "cursor_expired",
            "The alerts after this cursor are no longer kept, or it is not this corpus's. "
            "Leave it out to start from the oldest that is kept, or take ?cursor=latest.",
        )
    query = _listed(corpus, watch_id, kind).where(Alert.seq > (after or 0))
    alerts = session.scalars(query.order_by(Alert.seq).limit(limit + 1)).all()
    has_more = len(alerts) > limit
    last = (alerts[limit - 1].seq or 0) if has_more else corpus.last_alert
    items = read_alerts(session, alerts[:limit])
    return AlertPage(items=items, next_cursor=cursor_after(last), has_more=has_more)


def list_newest_first(
    session: Session,
    corpus: Corpus,
    page: PageRequest,
    *,
    watch_id: str | None,
    kind: AlertType | None,
) -> Page[AlertRead]:
    query = _listed(corpus, watch_id, kind)
    if page.after is not None:
        query = query.where(Alert.seq < page.after)
    alerts = session.scalars(query.order_by(Alert.seq.desc()).limit(page.limit + 1)).all()
    shown = alerts[: page.limit]
    cursor = cursor_after(shown[-1].seq or 0) if len(alerts) > len(shown) else None
    return Page(items=read_alerts(session, shown), next_cursor=cursor)


def read_alerts(session: Session, alerts: Sequence[Alert]) -> list[AlertRead]:
    findings = [Finding(*each) for alert in alerts for each in alert.findings]
    documents: dict[int, DocumentBrief] = {}
    for keys in in_chunks(list({each.document_key for each in findings if each.document_key})):
        documents |= briefs_by_key(session, list(keys))
    cases = load_cases(session, {each.case_key for each in findings if each.case_key})

    def read_finding(finding: Finding) -> FindingRead:
        shown = FindingRead(
            type=finding.type,
            stage=finding.stage,
            count=finding.count,
            usual_count=finding.usual_count,
            date=date.fromisoformat(finding.date) if finding.date else None,
        )
        if case := cases.get(finding.case_key or 0):
            heir = heir_of(session, case)
            shown.case_id, shown.case_name = case.id, heir.short_name or None
            shown.title = None if finding.document_key else heir.name or None
        if document := documents.get(finding.document_key or 0):
            shown.document_id, shown.title, shown.url = document.id, document.title, document.url
        return shown

    return [_read(each, [read_finding(Finding(*one)) for one in each.findings]) for each in alerts]


def wording_for(alert: AlertRead, timezone: str) -> Wording:
    """Chinese, unless neither the watch's name nor what it found has any."""
    texts = [alert.watch_name, *(each.title or "" for each in alert.items or [alert])]
    return Wording("zh" if has_chinese("".join(texts)) else "en", timezone)


def prune(settings: Settings, database: Database) -> None:
    """As the changes feed is. One that is still being delivered goes when that has ended."""
    cutoff = now() - timedelta(days=settings.change_retention_days)
    is_old = (Alert.at < cutoff) & Alert.next_attempt_at.is_(None)
    with database.read() as session:
        old = select(Alert.corpus_key, Alert.key).where(is_old).order_by(Alert.at)
        oldest = old.limit(_MOST_PRUNED_AT_ONCE).subquery()
        lasts = select(oldest.c.corpus_key, func.max(oldest.c.key)).group_by(oldest.c.corpus_key)
        last_of = session.execute(lasts).all()
    for corpus_key, last in last_of:
        with database.write() as session:
            if corpus := session.get(Corpus, corpus_key, with_for_update=True):
                pruned = delete(Alert).where(is_old, Alert.key <= last)
                seqs = session.scalars(pruned.filter_by(corpus_key=corpus_key).returning(Alert.seq))
                corpus.last_pruned_alert = max([corpus.last_pruned_alert, *filter(None, seqs)])


def _listed(corpus: Corpus, watch_id: str | None, kind: AlertType | None) -> Select[Alert]:
    query = select(Alert).filter_by(corpus_key=corpus.key)
    if watch_id is not None:
        query = query.filter_by(watch_id=watch_id)
    if kind is not None:
        query = query.filter_by(type=kind)
    return query.where(Alert.seq > corpus.last_pruned_alert)


def _read(alert: Alert, findings: list[FindingRead]) -> AlertRead:
    subject = findings[0]
    if alert.counts is not None:
        subject = FindingRead(type=alert.type, count=sum(alert.counts.values()))
    shown = AlertRead(
        **dict(subject),
        id=alert.id,
        corpus=alert.corpus.name,
        watch_id=alert.watch_id,
        watch_name=alert.watch_name,
        at=alert.at,
        counts=alert.counts,
        items=None if alert.counts is None else findings,
        delivery=Delivery.model_validate(alert) if alert.channel else None,
    )
    say = wording_for(shown, alert.corpus.timezone)
    if alert.counts is not None:
        parts = (say(f"digest.{kind}", count=count) for kind, count in sorted(alert.counts.items()))
        shown.title = say.join("items", parts)
    elif shown.date is not None:
        shown.title = say.join("label", [say("briefing.daily"), say.date(shown.date)])
    elif alert.type == "test":
        shown.title = say("alert.sample")
    return shown
