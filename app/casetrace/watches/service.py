import uuid
from collections.abc import Collection

from sqlalchemy import Text, cast, delete, select, update
from sqlalchemy.orm import Session

from casetrace.cases.service import get_case_of
from casetrace.cases.tables import UncheckedReport
from casetrace.core.errors import Conflict, Invalid, LimitExceeded, NotFound, coded
from casetrace.core.pagination import Page, PageRequest, page_of_rows
from casetrace.core.settings import Settings
from casetrace.core.times import now
from casetrace.corpora.service import lock_corpus_of
from casetrace.corpora.tables import Corpus
from casetrace.documents.service import newest_key
from casetrace.watches.daily import schedule
from casetrace.watches.developments import note_milestones_so_far
from casetrace.watches.raising import Alerter, Finding
from casetrace.watches.schemas import WatchCreate, WatchRead, WatchUpdate
from casetrace.watches.tables import Alert, Backlog, Watch
from casetrace_models import fold


def get_watch(session: Session, watch_id: str, *, lock: bool = False) -> Watch:
    """With `lock`, its corpus is locked first."""
    if lock:
        lock_corpus_of(session, select(Watch.corpus_key).filter_by(id=watch_id))
    watch = session.scalar(select(Watch).filter_by(id=watch_id))
    if watch is None or watch.corpus.deleted:
        raise NotFound(
            "watch_not_found",
            f"No watch has the id {watch_id!r}. GET /v1/corpora/NAME/watches lists a corpus's.",
        )
    return watch


def list_watches(session: Session, corpus: Corpus, page: PageRequest) -> Page[WatchRead]:
    query = select(Watch).filter_by(corpus_key=corpus.key)
    return page_of_rows(session, query, Watch.key, page, WatchRead.model_validate)


def create_watch(
    settings: Settings,
    session: Session,
    corpus: Corpus,
    request: WatchCreate,
    channels: Collection[str],
) -> Watch:
    """The caller holds the corpus's lock. A watch sees only what happens from now on."""
    if corpus.watch_count >= settings.max_watches:
        what = f"Corpus {corpus.name!r} has {corpus.watch_count:,} watches"
        raise LimitExceeded(what, settings.max_watches, "max_watches")
    _check_names(session, corpus, request, channels)
    watch = Watch(id=uuid.uuid4().hex, corpus_key=corpus.key, **request.model_dump())
    _check_words(watch)
    _start_watching(session, watch, request.on)
    session.add(watch)
    schedule(watch, corpus.timezone)
    if not corpus.watch_count:
        corpus.watched_revision, corpus.watched_change = corpus.revision, corpus.last_change
    corpus.watch_count += 1
    corpus.watch_revision += 1
    session.flush()
    return watch


def update_watch(
    session: Session, watch_id: str, request: WatchUpdate, channels: Collection[str]
) -> Watch:
    watch = get_watch(session, watch_id, lock=True)
    corpus, given = watch.corpus, request.model_dump(exclude_unset=True)
    _check_names(session, corpus, request, [*channels, *filter(None, [watch.channel])])
    changed = {field for field, value in given.items() if getattr(watch, field) != value}
    if "stage" in request.on and "stage" not in watch.on:
        _start_watching(session, watch, request.on)
    for field in changed:
        setattr(watch, field, given[field])
    _check_words(watch)
    if "at" in changed or ("briefing" in watch.on) != (watch.next_briefing_at is not None):
        schedule(watch, corpus.timezone)
    if "cooldown_seconds" in changed:  # what waits for the old one goes now
        held = update(Backlog).where(Backlog.watch_key == watch.key, Backlog.release_at > now())
        session.execute(held.values(release_at=now()))
    if "channel" in changed:
        _redirect_pending(session, watch, "Its watch no longer has a channel.")
    corpus.watch_revision += 1
    return watch


def delete_watch(session: Session, watch_id: str) -> None:
    """Its alerts stay in the feed, but none is sent any more."""
    watch = get_watch(session, watch_id, lock=True)
    corpus, watch.channel = watch.corpus, None
    _redirect_pending(session, watch, "Its watch was deleted.")
    session.delete(watch)
    corpus.watch_count -= 1
    corpus.watch_revision += 1
    if not corpus.watch_count:
        session.execute(delete(UncheckedReport).filter_by(corpus_key=corpus.key))


def queue_sample(session: Session, watch_id: str) -> str:
    """Returns the id of an alert of the type `test`. While one waits, no second is made."""
    watch = get_watch(session, watch_id, lock=True)
    if watch.channel is None:
        raise Conflict("watch_has_no_channel", "This watch has no channel. Set one with PATCH.")
    waiting = select(Alert.id).filter_by(status="pending", channel=watch.channel, type="test")
    if alert_id := session.scalar(waiting.filter_by(watch_id=watch.id, attempts=0).limit(1)):
        return alert_id
    alerter = Alerter(session, watch.corpus)
    alert_id = alerter.add(watch, Finding("test"))
    alerter.write()
    return alert_id


def _start_watching(session: Session, watch: Watch, triggers: Collection[str]) -> None:
    """Call it before the triggers are stored."""
    corpus = session.get_one(Corpus, watch.corpus_key)
    on_stage = select(Watch.key).filter_by(corpus_key=corpus.key).limit(1)
    on_stage = on_stage.where(cast(Watch.on, Text).contains('"stage"'))
    if "stage" in triggers and session.scalar(on_stage) is None:
        note_milestones_so_far(session, corpus.key)
    watch.after_document_key = newest_key(session, corpus)


def _redirect_pending(session: Session, watch: Watch, why_cancelled: str) -> None:
    pending = update(Alert).filter_by(status="pending", watch_id=watch.id)
    if watch.channel is None:
        session.execute(
            pending.values(status="cancelled", next_attempt_at=None, error=why_cancelled)
        )
    else:
        session.execute(pending.values(channel=watch.channel, next_attempt_at=now()))


def _check_names(
    session: Session, corpus: Corpus, request: WatchCreate | WatchUpdate, channels: Collection[str]
) -> None:
    if request.channel is not None and request.channel not in channels:
        # Not quoted, as it may be an address.
        raise Invalid(
            "unknown_channel",
            "channel: No channel has this name. GET /v1/channels lists them. "
            "The operator sets their addresses, in CASETRACE_CHANNELS.",
        )
    for case_id in dict.fromkeys(request.case_ids):
        try:
            get_case_of(session, corpus, case_id)
        except NotFound as error:
            raise Invalid("unknown_case", f"case_ids: {error.detail}") from None


def _check_words(watch: Watch) -> None:
    if both := set(map(fold, watch.none)) & set(map(fold, [*watch.all, *watch.any])):
        detail = f"none: {min(both)!r} is also in all or any. Leave it out of one."
        raise Invalid("invalid_request", coded("also_wanted", detail, "none", word=min(both)))
