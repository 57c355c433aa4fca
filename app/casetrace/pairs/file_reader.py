"""Turns a file's rows into labelled pairs of texts."""

import re
from pathlib import Path

from casetrace.core.errors import Invalid
from casetrace.core.settings import Settings
from casetrace.files.names import ColumnNames
from casetrace.files.reader import Reader, ReadOptions
from casetrace.files.rows import Row, listed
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
        super().__init__(path, name, settings, options, names)
        self._settings = settings
        candidates = names.candidates(self._table.columns)
        self.columns = {field: columns[0] for field, columns in candidates.items() if columns}
        if not all(field in self.columns for field in _NEEDED):
            self._find_by_position()
        # In JSON, the key may first turn up past the rows that the columns were found from.
        late_key = None if names.is_chosen("split") else "split"
        self._split_column = self.columns.get("split", late_key)
        self._split = split or self._split_in(name)
        self.total_rows = sum(1 for _ in self._table.rows())

    def _find_by_position(self) -> None:
        """Two texts and a label, first or last, perhaps after an index: BQ's and ATEC's forms."""
        columns = [
            column
            for column in self._table.columns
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
        raise Invalid(
            "columns_not_found",
            "Cannot tell which columns hold the two texts and the label of 0 or 1. There are: "
            f"{listed(self._table.columns)}. Give their names or positions in `columns`, such as "
            '{"text_a": 1, "text_b": 2, "label": 3}.',
        )

    def _holds_numbers(self, column: str) -> bool:
        return all(str(row.values.get(column)).isdecimal() for row in self._sample)

    def _split_in(self, name: str) -> Split:
        named = {_SPLITS[word] for word in re.findall("[a-z]+", name.lower()) if word in _SPLITS}
        split = named.pop() if len(named) == 1 and "split" not in self.columns else "train"
        if split != "train":
            self._file_warnings.append(f"The pairs go to the split {split}, after the file's name.")
        return split

    def _read(self, row: Row) -> PairWrite:
        given = row.values.get(self.columns["label"], "")
        if (label := _read_label(given)) is None:
            raise Invalid("invalid_request", f"label: {str(given)[:50]!r} is neither 0 nor 1.")
        split = str((self._split_column and row.values.get(self._split_column)) or self._split)
        if split.lower() not in _SPLITS:
            raise Invalid("invalid_request", f"split: {split[:50]!r} is not train, dev or test.")
        pair: dict[str, object] = {"label": label, "split": _SPLITS[split.lower()]}
        for field in ("text_a", "text_b"):
            text = row.values.get(self.columns[field], "")
            pair[field] = str(text) if type(text) in (int, float) else text
        return admit(PairWrite, pair, self._settings)


def _read_label(value: object) -> int | None:
    return _LABELS.get(str(value).strip().lower())
