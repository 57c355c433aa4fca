from sqlalchemy import select
from sqlalchemy.orm import Session

from casetrace.cases.tables import Case
from casetrace.corpora.tables import Corpus
from casetrace.errors import Invalid, NotFound


def get_case(session: Session, case_id: str) -> Case:
    """Of any status."""
    case = session.scalar(select(Case).filter_by(id=case_id))
    if case is None:
        raise NotFound(
            "case_not_found",
            f"No case has the id {case_id!r}. GET /v1/corpora/NAME/cases lists a corpus's cases.",
        )
    return case


def get_case_of(session: Session, corpus: Corpus, case_id: str) -> Case:
    case = get_case(session, case_id)
    if case.corpus_key != corpus.key:
        raise Invalid(
            "case_in_other_corpus",
            f"Case {case_id!r} is not in corpus {corpus.name!r}. Name one of that corpus's cases.",
        )
    return case


def heir_of(session: Session, case: Case) -> Case:
    """The case that a merged one ended up in. Any other case is its own heir."""
    while case.merged_into_key is not None:
        case = session.get_one(Case, case.merged_into_key)
    return case
