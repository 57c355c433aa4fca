"""Turns a file's rows into labelled pairs of texts."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from casetrace.core.errors import Invalid, coded
from casetrace.core.settings import Settings
from casetrace.files.names import ColumnNames
from casetrace.files.reader import Reader, ReadOptions, TableReader, Warn
from casetrace.files.rows import Row, Table, listed
from casetrace.files.values import text_at, value_at
from casetrace.pairs.intake import admit
from casetrace.pairs.schemas import PairWrite
from casetrace.pairs.tables import Split

_NEEDED = ("text_a", "text_b", "label")
_LABELS = dict.fromkeys(("1", "1.0", "true", "yes", "是"), 1) | dict.fromkeys(
    ("0", "0.0", "false", "no", "否"), 0
)
_SPLITS: dict[str, Split] = {
    "train": "train",
    "training": "train",
    "dev": "dev",
    "val": "dev",
    "valid": "dev",
    "validation": "dev",
    "test": "test",
}


class PairReader(Reader[PairWrite]):
    """`split` is for rows that give none. Without it, a name such as `bq.dev.tsv` gives it."""

    def __init__(
        self,
        path: Path,
        name: str,
        settings: Settings,
        options: ReadOptions | None = None,
        *,
        split: Split | None = None,
    ) -> None:
        options = options or ReadOptions()
        names = ColumnNames("pairs", options.columns)
        start = partial(_PairTable, names=names, settings=settings, split=split)
        super().__init__(path, name, settings, options, names, start)


class _PairTable(TableReader[PairWrite]):
    def __init__(
        self,
        name: str,
        table: Table,
        sample: Sequence[Row],
        names: ColumnNames,
        settings: Settings,
        split: Split | None,
    ) -> None:
        self.name, self.table, self._sample, self._settings = name, table, sample, settings
        candidates = names.candidates(self.table.columns)
        self.columns = {field: columns[0] for field, columns in candidates.items() if columns}
        if not all(field in self.columns for field in _NEEDED):
            self._find_by_position()
        # In JSON, the key may first turn up past the rows that the columns were found from.
        late_key = None if names.is_chosen("split") else "split"
        self._split_column = self.columns.get("split", late_key)
        self._split = split or self._split_in(name)
        self.total_rows = sum(1 for _ in self.table.rows())

    def _find_by_position(self) -> None:
        """Two texts and a label, first or last, perhaps after an index: BQ's and ATEC's forms."""
        columns = [
            column
            for column in self.table.columns
            if column != self.columns.get("split")
            and any(column in row.values for row in self._sample)
        ]
        if len(columns) in (3, 4):
            for layout in (columns[-3:], [*columns[-2:], columns[-3]]):
                found = dict(zip(_NEEDED, layout, strict=True))
                labels = [_read_label(row.values.get(found["label"])) for row in self._sample]
                fits_names = all(self.columns.get(field, c) == c for field, c in found.items())
                has_texts = not any(map(self._holds_numbers, layout[:2]))
                if fits_names and has_texts and labels.count(None) <= len(labels) / 2:
                    self.columns |= found
                    return
        detail = (
            "Cannot tell which columns hold the two texts and the label of 0 or 1. There are: "
            f"{listed(self.table.columns)}. Give their names or positions in `columns`, such as "
            '{"text_a": 1, "text_b": 2, "label": 3}.'
        )
        raise Invalid("columns_not_found", coded("no_pair_columns", detail, "columns"))

    def _holds_numbers(self, column: str) -> bool:
        return all(str(row.values.get(column)).isdecimal() for row in self._sample)

    def _split_in(self, name: str) -> Split:
        named = {_SPLITS[word] for word in re.findall("[a-z]+", name.lower()) if word in _SPLITS}
        split = named.pop() if len(named) == 1 and "split" not in self.columns else "train"
        if split != "train":
            warning = f"The pairs go to the split {split}, after the file's name."
            self.table.warnings[coded("split_from_name", warning, split=split)] = None
        return split

    def read(self, row: Row, warn: Warn) -> PairWrite:
        given = value_at(row.values, self.columns["label"])
        if (label := _read_label(given)) is None:
            value = str("" if given is None else given)[:50]
            detail = f"label: {value!r} is neither 0 nor 1."
            raise Invalid("invalid_request", coded("invalid_label", detail, "label", value=value))
        split = str((self._split_column and row.values.get(self._split_column)) or self._split)
        if split.lower() not in _SPLITS:
            detail = f"split: {split[:50]!r} is not train, dev or test."
            raise Invalid("invalid_request", coded("invalid_split", detail, "split", value=split))
        pair: dict[str, object] = {"label": label, "split": _SPLITS[split.lower()]}
        for field in ("text_a", "text_b"):
            pair[field] = text_at(row.values, self.columns[field])
        return admit(PairWrite, pair, self._settings)


def _read_label(value: object) -> int | None:
    return _LABELS.get(str(value).strip().lower())
