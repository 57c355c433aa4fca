"""A case's milestones, summary and reactions, and its report."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from zoneinfo import ZoneInfo

from sqlalchemy import bindparam, func, select
from sqlalchemy.orm import Session

from casetrace.briefings.schemas import (
    CaseReport,
    DayCount,
    MilestoneRead,
    QuoteRead,
    ReactionRead,
    Summary,
)
from casetrace.cases.schemas import GrowingCase
from casetrace.cases.stories import latest_credible_date, read_chronicle, read_openings, words_of
from casetrace.cases.tables import Case, Membership
from casetrace.core.pagination import PageRequest
from casetrace.core.times import Window
from casetrace.dashboard.briefs import briefs_by_key
from casetrace.dashboard.documents import list_contributors
from casetrace.dashboard.filters import members_of
from casetrace.dashboard.schemas import AuthorRead, DocumentBrief, SourceRead
from casetrace.db.tables import in_chunks
from casetrace.documents.tables import Document
from casetrace_models import Course, Quote, group_reactions, quote_summary, summary_sources

MOST_POSTS = 2000
_LONGEST_POST = 500  # characters; a longer text with no title is an article
_IDS = select(Document.key, Document.id).where(Document.key.in_(bindparam("keys")))
_CONTRIBUTORS = PageRequest(limit=10)


class Teller:
    """Tells cases' stories, and remembers which documents it has quoted."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._quoted: dict[int, None] = {}  # keys, in the order of their first use

    def course(self, case: Case, until: datetime | None = None) -> Course:
        return Course.of(read_chronicle(self._session, case), until)

    def milestones(self, course: Course) -> list[MilestoneRead]:
        ids = self._cite(each.key for each in course.milestones)
        return [
            MilestoneRead(**each._asdict(), document_id=ids[each.key]) for each in course.milestones
        ]

    def summary(self, case: Case, course: Course) -> Summary:
        documents = read_openings(self._session, summary_sources(course))
        quotes = quote_summary(course, documents, words_of(case))
        self._quoted |= dict.fromkeys(quote.key for quote in quotes)
        return Summary(
            sentences=[
                QuoteRead(text=text, document_id=str(documents[key].id)) for text, key in quotes
            ]
        )

    def reactions(self, case: Case) -> list[ReactionRead]:
        """Of its comments, and of the reports that are short posts."""
        is_post = Document.title.is_(None) & (func.length(Document.text) <= _LONGEST_POST)
        posts = select(Membership.document_key).join(Membership.document)
        keys = self._session.scalars(posts.where(members_of(case.key), is_post)).all()
        return self._group(case, [*keys, *self._comment_keys(case)], MOST_POSTS)

    def comments(self, case: Case, until: datetime | None, most: int) -> list[ReactionRead]:
        """The reactions among its comments alone, as they were by then."""
        return self._group(case, self._comment_keys(case, until), most)

    def cite(self, key: int | None) -> str | None:
        return None if key is None else self._cite([key])[key]

    def quoted(self) -> list[DocumentBrief]:
        batches = (
            briefs_by_key(self._session, list(some)) for some in in_chunks(list(self._quoted))
        )
        briefs = {key: brief for batch in batches for key, brief in batch.items()}
        return [briefs[key] for key in self._quoted]

    def _cite(self, keys: Iterable[int]) -> dict[int, str]:
        """Their ids."""
        cited = dict.fromkeys(keys)
        self._quoted |= cited
        return dict(self._session.connection().execute(_IDS, {"keys": list(cited)}).all())

    def _comment_keys(self, case: Case, until: datetime | None = None) -> list[int]:
        comments = select(Membership.document_key).where(members_of(case.key, kind="comment"))
        if until is not None:
            date = Membership.published_at
            comments = comments.where(date.is_(None) | (date < until))
        return list(self._session.connection().scalars(comments))

    def _group(self, case: Case, keys: list[int], most: int) -> list[ReactionRead]:
        keys.sort()
        count = min(most, len(keys))
        sample = [keys[at * len(keys) // count] for at in range(count)]
        posts = list(read_openings(self._session, sample).values())
        authors = select(Document.author).order_by(Document.key)
        reactions = group_reactions(
            posts,
            self._session.scalars(authors.where(Document.key.in_(sample))).all(),
            stop_words=case.corpus.stop_words,
            user_words=case.corpus.user_words,
        )

        def example(quote: Quote) -> QuoteRead:
            self._quoted[sample[quote.key]] = None
            return QuoteRead(text=quote.text, document_id=str(posts[quote.key].id))

        return [
            ReactionRead(
                count=each.count,
                share=each.share,
                keywords=each.keywords,
                examples=list(map(example, each.examples)),
            )
            for each in reactions
        ]


def read_report(session: Session, case: Case, shown: GrowingCase) -> CaseReport:
    teller = Teller(session)
    course = teller.course(case)
    return CaseReport(
        case=shown,
        timezone=case.corpus.timezone,
        latest_document_id=teller.cite(course.latest.key if course.latest else None),
        summary=teller.summary(case, course),
        milestones=teller.milestones(course),
        reactions=teller.reactions(case),
        sources=list_contributors(session, case, _CONTRIBUTORS, Window(), SourceRead).items,
        authors=list_contributors(session, case, _CONTRIBUTORS, Window(), AuthorRead).items,
        daily=_daily(session, case),
        documents=teller.quoted(),
    )


def _daily(session: Session, case: Case) -> list[DayCount]:
    if case.started_at is None:
        return []
    zone = ZoneInfo(case.corpus.timezone)
    dated = members_of(case.key, Window(until=latest_credible_date()))
    times = session.scalars(select(Membership.published_at).where(dated))
    counts = Counter(time.astimezone(zone).date() for time in times if time)
    first = case.started_at.astimezone(zone).date()
    return [DayCount(date=day, count=counts[day]) for day in sorted(counts) if day >= first]
