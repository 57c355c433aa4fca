"""`casetrace cluster`: from a file to a table of cases in the terminal."""

import io
import os
import shutil
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from rich.console import Console
from rich.progress import Progress, TimeElapsedColumn
from rich.table import Column, Table
from rich.text import Text

from casetrace.core.errors import Invalid
from casetrace.core.settings import Settings
from casetrace.core.times import DEFAULT_TIMEZONE
from casetrace.documents.comments import inherit
from casetrace.documents.file_reader import DocumentReader
from casetrace.documents.intake import NewDocument
from casetrace.documents.service import for_library
from casetrace.files import ReadOptions
from casetrace.files.exports import MEDIA_TYPES, Export, stream_export
from casetrace.runs.methods import measure
from casetrace.runs.schemas import Metrics
from casetrace_models import ALONE, Clusterer, ClusteringError, ClusterSummary

_CASES_SHOWN = 100
_KEYWORDS_SHOWN = 5
_REASONS_SHOWN = 20
_ROWS_SHOWN = 10
_OUTPUT_FORMATS = {f".{name}": name for name in MEDIA_TYPES}
_SCORE_NAMES = {
    "acc": "ACC",
    "nmi": "NMI",
    "ari": "ARI",
    "jaccard": "Jaccard",
    "fmi": "FMI",
    "bcubed": "B-cubed",
}


def cluster_file(
    settings: Settings,
    path: Path,
    options: ReadOptions,
    clusterer: Clusterer[Any],
    output: Path | None,
) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every terminal's encoding has Chinese
    results, notes = (_plain_console(stderr=stderr) for stderr in (False, True))
    if output:
        _check_output(output, path)
    documents = _read_documents(settings, path, options, notes)
    reports = [document for document in documents if not document.comment_of]
    if not reports:
        notes.print(
            "All are comments on posts that the file lacks, so they are grouped as reports."
        )
        reports = documents
    elif comments := len(documents) - len(reports):
        notes.print(f"Comments: {comments:,}. They follow their parents, and are not counted.")
    _fit_with_progress_bar(clusterer, reports, notes)
    if output:
        _write_output(output, _export_of(documents, reports, clusterer))
    results.print(_case_table(clusterer.clusters_))
    results.print(_summary(measure(clusterer, [d.label for d in reports])), soft_wrap=True)


def _plain_console(*, stderr: bool) -> Console:
    """One that prints brackets and colons in users' text as they are."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def _check_output(output: Path, source: Path) -> None:
    """Before training, so that none is wasted."""
    if output.suffix.lower() not in _OUTPUT_FORMATS:
        detail = f"--output must end in .jsonl, .csv or .xlsx, but is {output}."
        raise Invalid("invalid_output", detail)
    if output.resolve() == source.resolve():
        raise Invalid("invalid_output", "--output would overwrite the input. Choose another name.")
    if output.is_dir() or not os.access(output.parent, os.W_OK):
        raise Invalid(
            "invalid_output", f"Cannot write {output}. Choose a file in a writable folder."
        )


def _read_documents(
    settings: Settings, path: Path, options: ReadOptions, notes: Console
) -> list[NewDocument]:
    with _rereadable(path) as file:
        reader = DocumentReader(
            file, str(path), DEFAULT_TIMEZONE, settings, options, trust_json_ids=True
        )
        documents = [outcome for outcome in reader if isinstance(outcome, NewDocument)]
    if reader.format != "jsonl":
        documents = list({document.id: document for document in documents}.values())
    for line in _account_of(reader, len(documents)):
        notes.print(line, soft_wrap=True)
    if not documents:
        raise Invalid("no_documents", f"{path} holds no documents.")
    return documents


@contextmanager
def _rereadable(path: Path) -> Iterator[Path]:
    """The reader goes through a file more than once, which a pipe does not allow."""
    if not path.is_fifo():
        yield path
        return
    with path.open("rb") as pipe, NamedTemporaryFile() as copy:
        shutil.copyfileobj(pipe, copy)
        copy.flush()
        yield Path(copy.name)


def _account_of(reader: DocumentReader, kept: int) -> Iterator[str]:
    columns = ", ".join(f"{field}={column!r}" for field, column in reader.columns.items())
    yield f"Columns: {columns}"
    encoding = f"  Encoding: {reader.encoding}" if reader.encoding else ""
    repeats = reader.rows - reader.skipped - kept
    yield f"Rows: {reader.rows:,}  Skipped: {reader.skipped:,}  Repeats: {repeats:,}{encoding}"
    yield from (f"Warning: {warning}" for warning in reader.warnings)
    rows_by_reason = defaultdict(list)
    for problem in reader.problems:
        rows_by_reason[problem.reason].append(str(problem.row))
    for reason, rows in list(rows_by_reason.items())[:_REASONS_SHOWN]:
        shown = ", ".join(rows[:_ROWS_SHOWN]) + (", …" if len(rows) > _ROWS_SHOWN else "")
        yield f"Skipped {'rows' if len(rows) > 1 else 'row'} {shown}: {reason}"


def _fit_with_progress_bar(
    clusterer: Clusterer[Any], documents: Sequence[NewDocument], console: Console
) -> None:
    columns = (*Progress.get_default_columns()[:-1], TimeElapsedColumn())
    with Progress(*columns, console=console) as bar:
        task = bar.add_task("starting", total=1)
        try:
            clusterer.fit(
                map(for_library, documents),
                progress=lambda stage, done: bar.update(task, description=stage, completed=done),
            )
        except ClusteringError as error:
            raise Invalid("clustering_failed", str(error)) from None


def _export_of(
    documents: Sequence[NewDocument], reports: Sequence[NewDocument], fitted: Clusterer[Any]
) -> Export:
    """`reports` are those of the documents that it was fitted on, in their order."""
    numbers = fitted.labels_.tolist()
    names = {cluster.cluster: cluster.name for cluster in fitted.clusters_}
    times = defaultdict(list)
    for document, number in zip(reports, numbers, strict=True):
        if document.published_at:
            times[number].append(document.published_at)
    results: list[tuple[int, float]] = list(zip(numbers, fitted.confidence_.tolist(), strict=True))
    if len(reports) < len(documents):
        inherited = inherit(
            {each.id: each.comment_of for each in documents if each.comment_of},
            {each.id: (n, 1.0) for each, n in zip(reports, numbers, strict=True) if n != ALONE},
        )
        own = iter(results)
        results = [
            inherited.get(each.id, (ALONE, 0.0)) if each.comment_of else next(own)
            for each in documents
        ]
    assignments = (
        {
            "cluster": None if number == ALONE else number,
            "cluster_name": names.get(number),
            "confidence": round(confidence, 4),
        }
        for number, confidence in results
    )
    clusters = (
        {
            "cluster": cluster.cluster,
            "size": cluster.size,
            "name": cluster.name,
            "keywords": cluster.keywords,
            "elements": [element.text for element in cluster.elements],
            "first_published_at": min(times[cluster.cluster], default=None),
            "last_published_at": max(times[cluster.cluster], default=None),
        }
        for cluster in fitted.clusters_
    )
    assigned = zip(documents, assignments, strict=True)
    return Export(documents=assigned, groups=clusters, timezone=DEFAULT_TIMEZONE)


def _write_output(output: Path, export: Export) -> None:
    try:
        chunks = stream_export(export, _OUTPUT_FORMATS[output.suffix.lower()])
        with output.open("wb") as file:
            file.writelines(chunks)
    except OSError as error:
        raise Invalid("invalid_output", f"Cannot write {output}: {error.strerror}.") from None


def _case_table(clusters: Sequence[ClusterSummary]) -> Table:
    table = Table(
        Column("Cluster", justify="right"),
        Column("Size", justify="right"),
        Column("Name", overflow="fold"),
        Column("Keywords", overflow="fold"),
        box=None,
    )
    for cluster in clusters[:_CASES_SHOWN]:
        keywords = " ".join(cluster.keywords[:_KEYWORDS_SHOWN])
        table.add_row(str(cluster.cluster), str(cluster.size), Text(cluster.name), Text(keywords))
    if len(clusters) > _CASES_SHOWN:
        table.caption = f"The largest {_CASES_SHOWN}; --output has every document's cluster."
    return table


def _summary(metrics: Metrics) -> str:
    summary = (
        f"\nDocuments: {metrics.n_documents:,}  Clusters: {metrics.n_clusters:,}  "
        f"Left alone: {metrics.n_alone:,}"
    )
    if metrics.n_labelled:
        scores = (f"{name} {getattr(metrics, field):.3f}" for field, name in _SCORE_NAMES.items())
        summary += f"\nLabelled: {metrics.n_labelled:,}  " + "  ".join(scores)
    return summary
