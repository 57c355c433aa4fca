"""`casetrace briefing`: from a file to a day's briefing.

The file goes into a database that is thrown away, so the briefing is the one that a server gives.
"""

import sys
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, get_args

from pydantic import ValidationError
from rich.console import Console
from sqlalchemy import select
from sqlalchemy.orm import Session

from casetrace.briefings.composing import BriefingRequest, read_briefing
from casetrace.briefings.pages import write_page
from casetrace.briefings.schemas import Language, PageFormat
from casetrace.cases.activation.activating import Activation
from casetrace.cases.features import FeatureStore
from casetrace.cases.placement.receiving import store_documents
from casetrace.cli import local_files
from casetrace.core.errors import Invalid
from casetrace.core.schemas import describe_errors
from casetrace.core.settings import Settings
from casetrace.core.times import now, parse_time
from casetrace.corpora.schemas import CorpusSettings
from casetrace.corpora.service import create_corpus
from casetrace.corpora.tables import Corpus
from casetrace.db.database import Database
from casetrace.db.tables import Table, in_chunks
from casetrace.documents.intake import NewDocument
from casetrace.documents.service import for_library
from casetrace.documents.storing import prepare_rows
from casetrace.documents.tables import Document
from casetrace.files import ReadOptions
from casetrace.runs.tables import Run, Verdict
from casetrace_models import ALONE, Clusterer

_FORMATS: dict[str, PageFormat] = {f".{name}": name for name in get_args(PageFormat)}


def brief_file(
    settings: Settings,
    path: Path,
    options: ReadOptions,
    clusterer: Clusterer[Any],
    request: BriefingRequest,
    *,
    timezone: str,
    page_format: PageFormat | None,
    language: Language | None,
    output: Path | None,
) -> None:
    _, notes = local_files.consoles()
    page_format = _format_of(output, path, page_format)
    try:
        corpus_settings = CorpusSettings(timezone=timezone)
    except ValidationError as error:
        raise Invalid("invalid_request", f"--{describe_errors(error.errors())}") from None
    parse_time("--date", request.date, timezone)  # before training, so that none is wasted

    documents = local_files.read_documents(settings, path, options, timezone, notes)
    with _scratch_database(settings) as session:
        corpus = create_corpus(session, path.stem, corpus_settings)
        _find_cases(session, corpus, documents, clusterer, notes)
        briefing = read_briefing(session, corpus, request)
    page = write_page(briefing, page_format, language)
    if output:
        local_files.write_output(output, [page])
        notes.print(f"The briefing is in {output}.", soft_wrap=True)
    else:
        sys.stdout.buffer.write(page)


def _format_of(output: Path | None, source: Path, chosen: PageFormat | None) -> PageFormat:
    if output is None:
        if chosen == "docx" and sys.stdout.isatty():
            raise Invalid("invalid_output", "A Word file needs --output, such as briefing.docx.")
        return chosen or "md"
    suffixes = [f".{chosen}"] if chosen else list(_FORMATS)
    local_files.check_output(output, source, suffixes)
    return _FORMATS[output.suffix.lower()]


@contextmanager
def _scratch_database(settings: Settings) -> Iterator[Session]:
    with TemporaryDirectory() as folder:
        database = Database(
            settings.model_copy(update={"data_dir": Path(folder), "database_url": None})
        )
        try:
            Table.metadata.create_all(database.engine)
            with database.write() as session:
                yield session
        finally:
            database.engine.dispose()


def _find_cases(
    session: Session,
    corpus: Corpus,
    documents: Sequence[NewDocument],
    clusterer: Clusterer[Any],
    notes: Console,
) -> None:
    documents = list({document.id: document for document in documents}.values())
    reports = local_files.reports_among(documents, notes)
    if reports is documents:
        documents = reports = [replace(each, comment_of=None) for each in documents]
    for some in in_chunks(documents):
        store_documents(session, corpus, prepare_rows(some))
    key_of: dict[str, int] = dict(session.execute(select(Document.id, Document.key)).all())
    keys, store = [key_of[each.id] for each in reports], FeatureStore(corpus)
    features = store.extract(list(map(for_library, reports)))
    store.store(session, keys)
    local_files.fit_with_progress_bar(clusterer, reports, notes, features)

    results = zip(keys, clusterer.labels_.tolist(), clusterer.confidence_.tolist(), strict=True)
    verdicts = {
        key: Verdict(1, None if cluster == ALONE else cluster, confidence)
        for key, cluster, confidence in results
    }
    run = Run(
        id=uuid.uuid4().hex,
        corpus=corpus,
        status="succeeded",
        started_at=now(),
        method=clusterer.name,
        preset=clusterer.preset,
        seed=clusterer.seed,
        granularity=clusterer.granularity,
        requested_device=clusterer.device,
        requested_params={},
        params={},
    )
    session.add(run)
    session.flush()
    Activation(verdicts, store.stamp, clusterer.lexicon_.to_bytes()).apply(session, run)
