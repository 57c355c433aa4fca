"""Keeps cases' stored descriptions up with their documents."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from sqlalchemy import Select, delete, insert, select
from sqlalchemy.orm import Session

from casetrace.cases.describing import NO_DESCRIPTION, Describer, Description, make_searchable
from casetrace.cases.indexes import load_weights
from casetrace.cases.members import read_members
from casetrace.cases.tables import Case, CaseProfile, Membership
from casetrace.corpora.service import get_corpus
from casetrace.corpora.tables import Corpus
from casetrace.database import Database
from casetrace.tables import in_chunks
from casetrace_models import Profile

CASES_AT_ONCE = 10


def update_descriptions(
    session: Session,
    corpus: Corpus,
    describer: Describer,
    cases: Iterable[Case],
    joined: Mapping[int, Sequence[int]],
    reshaped: Collection[int],
    most_read: float,
) -> None:
    """Those in `reshaped` are described anew, and the others extended by what `joined` them.

    Past `most_read` signatures, a case that has a description is marked as outdated instead.
    """
    for case in sorted(cases, key=lambda case: (case.size, case.key)):
        if not case.size:
            _store(session, corpus, case, NO_DESCRIPTION)
            case.described_size, case.outdated = 0, False
            continue
        # One that has doubled has outgrown its name. Over a case's life that costs little.
        if case.key in reshaped or case.size >= 2 * case.described_size:
            most_read -= min(case.size, Profile.SAMPLE)
            if most_read >= 0 or not case.described_size:
                _describe_anew(session, corpus, describer, case)
                continue
            case.outdated = True
        if arrived := joined.get(case.key):
            _store(session, corpus, case, describer.extend(session, case, arrived))


def describe_outdated(database: Database, corpus_name: str, most: int | None = None) -> None:
    """Those that are outdated now. The slow part is done outside the write transactions."""
    with database.read() as session:
        outdated = _outdated(get_corpus(session, corpus_name)).with_only_columns(Case.key)
        case_keys = session.scalars(outdated.limit(most)).all()
    for keys in in_chunks(case_keys, CASES_AT_ONCE):
        with database.read() as session:
            corpus = get_corpus(session, corpus_name)
            describer = Describer(load_weights(session, corpus))
            activations = corpus.activations
            for key in keys:
                if members := read_members(session, Membership.case_key == key):
                    describer.describe(session, members)
        with database.write() as session:
            corpus = get_corpus(session, corpus_name, lock=True)
            if corpus.activations != activations:  # which described every case
                return
            corpus.revision += 1
            for case in session.scalars(_outdated(corpus).where(Case.key.in_(keys))).all():
                _describe_anew(session, corpus, describer, case)


def _outdated(corpus: Corpus) -> Select[Case]:
    return select(Case).filter_by(outdated=True, corpus_key=corpus.key).order_by(Case.revision)


def _describe_anew(session: Session, corpus: Corpus, describer: Describer, case: Case) -> None:
    members = read_members(session, Membership.case_key == case.key)
    _store(session, corpus, case, describer.describe(session, members))
    case.described_size, case.outdated = case.size, False


def _store(session: Session, corpus: Corpus, case: Case, description: Description) -> None:
    case.automatic_name, case.keywords, case.elements, profile = description
    case.revision = corpus.revision
    make_searchable(case)
    connection = session.connection()
    connection.execute(delete(CaseProfile).filter_by(case_key=case.key))
    if profile:
        connection.execute(insert(CaseProfile), {"case_key": case.key, "data": profile})
