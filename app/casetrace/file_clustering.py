"""`casetrace cluster`: from a file to a table of cases in the terminal."""

import io
import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import Progress, TimeElapsedColumn
from rich.table import Column, Table
from rich.text import Text

from casetrace.documents.conversion import for_library
from casetrace.documents.files import read_documents
from casetrace.documents.intake import NewDocument
from casetrace.errors import Invalid
from casetrace.runs.methods import measure
from casetrace.runs.schemas import Metrics
from casetrace.settings import Settings
from casetrace.times import DEFAULT_TIMEZONE
from casetrace_models import ALONE, Clusterer, ClusteringError, ClusterSummary

_CASES_SHOWN = 100
_KEYWORDS_SHOWN = 5
_SCORE_NAMES = {
    "acc": "ACC",
    "nmi": "NMI",
    "ari": "ARI",
    "jaccard": "Jaccard",
    "fmi": "FMI",
    "bcubed": "B-cubed",
}


def cluster_file(
    settings: Settings, path: Path, clusterer: Clusterer[Any], output: Path | None
) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every terminal's encoding has Chinese
    results, notes = (_plain_console(stderr=stderr) for stderr in (False, True))
    if output:
        _check_output(output, path)
    file = read_documents(path, DEFAULT_TIMEZONE, settings)
    if file.ignored_fields:
        notes.print(f"Ignored fields: {', '.join(map(repr, sorted(file.ignored_fields)))}")
    _fit_with_progress_bar(clusterer, file.documents, notes)
    if output:
        _write_assignments(output, file.documents, clusterer)
    results.print(_case_table(clusterer.clusters_))
    results.print(_summary(measure(clusterer, [d.label for d in file.documents])), soft_wrap=True)


def _plain_console(*, stderr: bool) -> Console:
    """One that prints brackets and colons in users' text as they are."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def _check_output(output: Path, source: Path) -> None:
    """Before training, so that none is wasted."""
    if output.suffix.lower() != ".jsonl":
        raise Invalid("invalid_output", f"--output must end in .jsonl, but is {output}.")
    if output.resolve() == source.resolve():
        raise Invalid("invalid_output", "--output would overwrite the input. Choose another name.")
    if output.is_dir() or not os.access(output.parent, os.W_OK):
        raise Invalid(
            "invalid_output", f"Cannot write {output}. Choose a file in a writable folder."
        )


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


def _write_assignments(
    output: Path, documents: Sequence[NewDocument], fitted: Clusterer[Any]
) -> None:
    rows = zip(documents, fitted.labels_.tolist(), fitted.confidence_.tolist(), strict=True)
    try:
        with output.open("w", encoding="utf-8") as lines:
            for document, number, confidence in rows:
                row = {
                    "id": document.id,
                    "cluster": None if number == ALONE else number,
                    "confidence": round(confidence, 4),
                }
                print(json.dumps(row, ensure_ascii=False), file=lines)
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
