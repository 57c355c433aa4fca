"""Makes a run's clusters the corpus's cases.

The change is worked out twice. A rehearsal, which blocks nobody, does the slow parts and keeps
their results. The transaction then works on the corpus as it is by then, and reuses what holds.
"""

import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, and_, or_, select
from sqlalchemy.orm import Session

from casetrace.cases import arrivals, feed, rollback
from casetrace.cases.booking import book
from casetrace.cases.describing import Describer, sample_of
from casetrace.cases.indexes import Mirror, outsiders
from casetrace.cases.ledger import Ledger
from casetrace.cases.members import Member
from casetrace.cases.regrouping import Evidence, Regrouping
from casetrace.cases.signing import Signer, load_signatures, signatures_by_key
from casetrace.cases.tables import Membership, StoredSignature, StoredWeights
from casetrace.corpora.tables import Corpus
from casetrace.database import Database
from casetrace.documents.service import within
from casetrace.documents.tables import Document
from casetrace.runs.service import get_run, lock_run, require_success
from casetrace.runs.tables import Assignment, Run, Verdict
from casetrace.tables import in_chunks
from casetrace.times import Window
from casetrace_models import CaseIndex, Profile, TermWeights


class _Placed(NamedTuple):
    """Names its case by a member, as the rehearsal's new cases have no keys yet."""

    version: int
    beside: int  # a document's key
    move_key: int | None  # that document's, which a user may change meanwhile
    confidence: float


def activate_run(database: Database, run_id: str, *, only_if_active: bool = False) -> None:
    """Changes nothing if the cases are this run's already."""
    with database.read() as session:
        run = require_success(get_run(session, run_id))
        if run.active and run.corpus.activations:
            return
        columns = Assignment.document_version, Assignment.cluster, Assignment.confidence
        rows = select(Assignment.document_key, *columns).filter_by(run_key=run.key)
        activation = Activation({row[0]: Verdict(*row[1:]) for row in session.execute(rows)})
    activation.rehearse(database, run_id)
    with database.write() as session:
        run = lock_run(session, run_id)
        if (run.active and not run.corpus.activations) or not (run.active or only_if_active):
            activation.apply(session, run)


def catch_up(database: Database, corpus: Corpus) -> None:
    """Build the cases of a run that was activated by a version that had none."""
    if corpus.active_run_id is not None and not corpus.activations:
        activate_run(database, corpus.active_run_id, only_if_active=True)


class Activation:
    """`verdicts` are by document key."""

    def __init__(self, verdicts: Mapping[int, Verdict]) -> None:
        self._verdicts = verdicts
        self._describer: Describer | None = None
        self._placed: dict[int, _Placed] = {}

    def rehearse(self, database: Database, run_id: str) -> None:
        """Without this, `apply` holds the lock for long."""
        _sign_documents(database, run_id)
        with database.read() as session:
            run = get_run(session, run_id)
            ledger = Ledger(session, run.corpus, "run")
            regrouping, versions = self._regroup(ledger, run, itertools.count(-1, -1).__next__)
            unseen = {member.document_key for member in regrouping.unseen}
            groups = ledger.groups(m for m in ledger.held.values() if m.document_key not in unseen)
            self._describer = _learn(session, groups)
            self._place(ledger, self._describer, groups, sorted(unseen), versions)
            self._house_unseen(ledger, regrouping.unseen, versions)
            ledger.settle()
            for members in ledger.groups(ledger.held.values()).values():
                self._describer.describe(session, members)

    def apply(self, session: Session, run: Run) -> None:
        """The caller has locked the run, which has succeeded."""
        corpus, signer = run.corpus, Signer(run.corpus)
        unsigned = session.scalars(signer.unsigned(_concerned(run)))
        signer.store(session, [key for key in unsigned if key in self._verdicts])

        ledger = Ledger(session, corpus, "run")
        regrouping, versions = self._regroup(ledger, run, ledger.open_case)
        self._house_unseen(ledger, regrouping.unseen, versions)
        regrouping.merge_vacated()
        describer = self._describer or _learn(session, ledger.groups(ledger.held.values()))

        previous_id, corpus.active_run_id = corpus.active_run_id, run.id
        corpus.activations += 1
        session.merge(StoredWeights(corpus_key=corpus.key, data=describer.weights.to_bytes()))
        rollback.remember(ledger, run, regrouping.matched, versions)
        book(ledger, describer)
        details = {
            "run_id": run.id,
            "previous_run_id": None if previous_id == run.id else previous_id,
        }
        feed.record(session, corpus, "run", [feed.Event("run.activated", None, details)])

        due = arrivals.due_documents(corpus).limit(arrivals.MOST_AT_ONCE)
        arrivals.place(session, corpus, Mirror(), signer, session.scalars(due).all())

    def _regroup(
        self, ledger: Ledger, run: Run, open_case: Callable[[], int]
    ) -> tuple[Regrouping, dict[int, int]]:
        """Also returns each document's version."""
        session, concerned = ledger.session, _concerned(run)
        ledger.members_where(Membership.corpus_key == run.corpus_key)
        facts = (
            select(
                Document.key, Document.version, _in_window(run), StoredSignature.document_version
            )
            .add_columns(StoredSignature.copy_key, StoredSignature.silent)
            .join(Membership)
            .outerjoin(StoredSignature, StoredSignature.document_key == Document.key)
            .where(concerned)
        )
        versions, verdicts, in_window = {}, {}, set()
        for key, version, is_inside, signed_version, copy_key, silent in session.execute(facts):
            member, versions[key] = ledger.held[key], version
            if signed_version == version:
                member.copy_key, member.silent = copy_key, silent
            if is_inside:
                in_window.add(key)
            verdict = self._verdicts.get(key)
            if verdict and verdict.version == version and signed_version is not None:
                verdicts[key] = verdict
                member.due &= signed_version != version
        evidence = Evidence(verdicts, in_window, *rollback.recall(session, run))
        regrouping = Regrouping(ledger, evidence, open_case)
        regrouping.regroup()
        return regrouping, versions

    def _place(
        self,
        ledger: Ledger,
        describer: Describer,
        groups: Mapping[int, Sequence[Member]],
        document_keys: Sequence[int],
        versions: Mapping[int, int],
    ) -> None:
        """Those that are due are left to be placed as arrivals."""
        document_keys = [key for key in document_keys if not ledger.held[key].due]
        if not document_keys:
            return
        session, index = ledger.session, CaseIndex(describer.weights)
        anchors = [members[0] for members in groups.values()]
        for number, members in enumerate(groups.values()):
            index.put_case(number, Profile.from_bytes(describer.describe(session, members).profile))
        outside = list(session.scalars(outsiders(ledger.corpus)))
        index.put_outsiders(signatures_by_key(session, outside))
        for keys in in_chunks(document_keys):
            for key, signature in load_signatures(session, keys).items():
                found, confidence, _ = index.place(signature)
                if found is not None:
                    anchor = anchors[found]
                    self._placed[key] = _Placed(
                        versions[key], anchor.document_key, anchor.move_key, confidence
                    )

    def _house_unseen(
        self, ledger: Ledger, unseen: Sequence[Member], versions: Mapping[int, int]
    ) -> None:
        """One that fits no case of the run keeps its own, or else is an arrival again."""
        for member in unseen:
            placed = self._placed.get(member.document_key)
            anchor = placed and ledger.held.get(placed.beside)
            is_current = placed and placed.version == versions[member.document_key]
            if placed and anchor and is_current and anchor.move_key == placed.move_key:
                case_key = ledger.case_of(anchor)
                if case_key != ledger.case_of(member):
                    member.go_home(case_key, placed.confidence, by_arrival=True)
            elif member.home_key is None:
                member.due = True


def _learn(session: Session, groups: Mapping[int, Sequence[Member]]) -> Describer:
    samples = (sample_of(members, TermWeights.SAMPLE) for members in groups.values())
    cases = (
        [signature for _, signature in sorted(load_signatures(session, keys).items())]
        for keys in samples
    )
    return Describer(TermWeights.learn(cases))


def _sign_documents(database: Database, run_id: str) -> None:
    """In short transactions. Signatures depend on no run, so nothing is lost if this one fails."""
    with database.read() as session:
        run = get_run(session, run_id)
        corpus = run.corpus
        unsigned = session.scalars(Signer(corpus).unsigned(_concerned(run))).all()
    for keys in in_chunks(unsigned):
        signer = Signer(corpus)
        with database.read() as session:
            signer.sign_ahead(session, keys)
        with database.write() as session:
            session.get(Corpus, corpus.key, with_for_update=True)
            signer.store(session, session.scalars(signer.unsigned(Document.key.in_(keys))).all())


def _in_window(run: Run) -> ColumnElement[bool]:
    """So is, whatever its date, a document with no case that came after the run had started."""
    came_late = Membership.home_key.is_(None) & (Document.received_at >= run.started_at)
    return and_(*within(run.corpus, Window(run.since, run.until))) | came_late


def _concerned(run: Run) -> ColumnElement[bool]:
    touched = or_(_in_window(run), Membership.assignment != "none")
    return (Document.corpus_key == run.corpus_key) & touched
