"""Keeps results: one JSON Lines file per suite, one line per cell."""

import fcntl
import json
from pathlib import Path
from typing import Any

from benchmarks.suites import Cell

Record = dict[str, Any]


def read_records(folder: Path, suite: str) -> list[Record]:
    path = folder / f"{suite}.jsonl"
    lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    return [json.loads(line) for line in lines]


def is_finished(folder: Path, suite: str, cell: Cell) -> bool:
    return cell in map(Cell.from_record, read_records(folder, suite))


def save_record(folder: Path, suite: str, record: Record) -> None:
    """Add a record in place of its cell's earlier one. Several runs may do so at once."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{suite}.jsonl"
    cell = Cell.from_record(record)
    with path.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        others = [old for old in read_records(folder, suite) if Cell.from_record(old) != cell]
        # Sorted, so that a rerun changes a line where it stands.
        lines = sorted(json.dumps(each, ensure_ascii=False) for each in [*others, record])
        unfinished = path.with_suffix(".part")
        unfinished.write_text("\n".join(lines) + "\n", encoding="utf-8")
        unfinished.replace(path)
