"""Makes a case that a user already follows, from its name and keywords."""

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from casetrace.cases.changes.change_set import ChangeSet
from casetrace.cases.changes.commit import commit
from casetrace.cases.corrections.correcting import record_correction
from casetrace.cases.features import FeatureStore
from casetrace.cases.placement import arrivals, early
from casetrace.cases.placement.indexes import Indexes
from casetrace.cases.rules import load_rules
from casetrace.cases.schemas import CaseCreate, CaseRead
from casetrace.cases.tables import Case, Membership
from casetrace.core.errors import Conflict, Invalid, LimitExceeded, coded
from casetrace.core.settings import Settings
from casetrace.corpora.service import get_corpus
from casetrace.corpora.tables import Corpus
from casetrace.documents.queries import Query, QueryBuilder, occurs_in
from casetrace.documents.service import newest_key
from casetrace.documents.tables import Document
from casetrace_models import CaseIndex, fold


def create_known_case(
    settings: Settings,
    indexes: Indexes,
    corpus_name: str,
    request: CaseCreate,
    key_name: str | None,
) -> CaseRead:
    """The stored reports that may be its own arrive again. Workers see to those past the limit."""
    with indexes.database.read() as session:
        corpus = get_corpus(session, corpus_name)
        _check(settings, session, corpus, request)
        store, searched_to = FeatureStore(corpus), newest_key(session, corpus)
        keys = _candidates(session, corpus, request, after_key=0)
        early_keys = [] if corpus.activations else session.scalars(early.background(corpus)).all()
        needed = Document.key.in_([*keys[: arrivals.MOST_AT_ONCE], *early_keys])
        store.extract_ahead(session, session.scalars(store.missing(needed)).all())
    with indexes.writing(corpus_name) as (session, corpus, cache):
        _check(settings, session, corpus, request)
        keys = _candidates(session, corpus, request, after_key=searched_to) + keys
        change_set = ChangeSet(session, corpus, "correction")
        case = session.get_one(Case, change_set.open_case())
        case.rule = {"keywords": request.keywords, "exclude": request.exclude}
        case.revision = corpus.revision + 1  # so that every index learns its examples
        rule = case.rule | {"examples": request.examples}
        columns = {"case_key": case.key, "name": request.name, "rule": rule}
        record_correction(change_set, "known_case", key_name, (), **columns)
        corpus.known_count += 1
        corpus.has_early_cases |= not corpus.activations
        members = change_set.members(keys)
        for member in members:
            member.due = True
        change_set.renamed.add(case.key)
        commit(change_set)
        due = [member.document_key for member in members[: arrivals.MOST_AT_ONCE]]
        arrivals.place(session, corpus, cache, store, due)
        if request.examples:  # which tie reports even if none has the keywords
            arrivals.complete_known_cases(session, corpus, cache, [case.key])
        return CaseRead.model_validate(case)


def _candidates(session: Session, corpus: Corpus, request: CaseCreate, after_key: int) -> list[int]:
    """Those with all the keywords, and then, of those that were never read, the likeliest."""
    builder, by_rule = QueryBuilder(corpus.aliases), load_rules(session, corpus).correction_keys
    is_unmoved = Membership.move_key.is_(None) | Membership.move_key.in_(by_rule)

    def reports(query: Query) -> Select[int]:
        return (
            select(Document.key)
            .join(Membership)
            .where(Document.corpus_key == corpus.key, Document.key > after_key)
            .where(~Membership.is_comment, is_unmoved)
            .where(query.condition(occurs_in(Document.search_text)))
            .order_by(Document.key.desc())
        )

    matching = reports(builder.of_lists(request.keywords, none_of=request.exclude))
    keys = list(session.scalars(matching))[::-1]
    if corpus.activations:
        return keys
    is_unread = Membership.copy_key.is_(None)
    near = reports(builder.any_of(request.keywords)).where(is_unread).limit(CaseIndex.MOST_LOOSE)
    keys += session.scalars(near)
    latest = select(Membership.document_key).where(is_unread, Membership.document_key > after_key)
    latest = latest.where(Membership.document_key.in_(early.background(corpus)))
    others = sorted(set(session.scalars(latest)).difference(keys), reverse=True)
    return list(dict.fromkeys(keys + others[: max(arrivals.MOST_AT_ONCE - len(keys), 0)]))


def _check(settings: Settings, session: Session, corpus: Corpus, request: CaseCreate) -> None:
    if corpus.known_count >= settings.max_known_cases:
        what = f"Corpus {corpus.name!r} has {corpus.known_count:,} known cases"
        raise LimitExceeded(what, settings.max_known_cases, "max_known_cases")
    keywords, exclude = set(map(fold, request.keywords)), set(map(fold, request.exclude))
    if both := keywords & exclude:
        detail = f"exclude: {min(both)!r} is a keyword too. Leave it out."
        raise Invalid("invalid_request", coded("also_wanted", detail, "exclude", word=min(both)))
    known = select(Case.id, Case.rule).filter_by(corpus_key=corpus.key)
    for case_id, rule in session.execute(known.where(Case.rule.is_not(None))):
        if rule and [set(map(fold, rule[each])) for each in ("keywords", "exclude")] == [
            keywords,
            exclude,
        ]:
            raise Conflict(
                "known_case_exists",
                f"Case {case_id!r} has these keywords already, and would take all their reports.",
                case_id=case_id,
            )
