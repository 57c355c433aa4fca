"""Finds the records in JSON, however deep they are."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from casetrace.core.errors import Invalid, coded
from casetrace.files.decoding import LONGEST_ROW, TextFile, take
from casetrace.files.exports.layout import are_export_columns
from casetrace.files.json_stream import (
    ADVICE,
    DECODER,
    DEEPEST,
    SCRIPT,
    KeyPath,
    Piece,
    Stream,
    line_pieces,
)
from casetrace.files.names import CONTENT_FIELDS, ColumnNames, hinted
from casetrace.files.rows import (
    EMPTY_ROW,
    SAMPLE_ROWS,
    Row,
    Skip,
    Table,
    not_data,
    sample_of,
)
from casetrace.files.unpacking import CHUNK_BYTES
from casetrace.files.values import SOME_PROSE, paths_in, plain_value, prose_in, text_at

Record = dict[str, Any]

_LINES_SUFFIXES = (".jsonl", ".ndjson", ".jl")
_OBJECT = re.compile(r"""\{\s*["}]|\{'[^']+':""")
_OTHER_NOTATION = re.compile(r"(\[\s*\{\s*'|\[?\s*\{\s*)\w+'?\s*:\s*(['\"\d]|ObjectId)")
_ARRAY = re.compile(r'\[[\s,\[]*(\{\s*["}]|\]\s*$)')
_OPEN_FIRST_LINE = re.compile(r"[^\r\n]*[\[{][ \t]*[\r\n]|[^\r\n]*[\r\n]\s*[^\s{]")
# As pandas saves it: {"text": {"0": "…", or {"text": ["…", or {"columns": ["text".
_BY_COLUMN = re.compile(r'\{\s*"[^"]+"\s*:\s*(\{\s*"\d+"\s*:|\[)\s*[^\s{\[\]]')
_MOST_PIECES_SAMPLED = 50_000
_MOST_PLACES = 1000
_FIELDS_OF_A_RECORD = 4


class _Place(NamedTuple):
    """Where a file has objects that may be its records. The greatest is taken."""

    is_chosen: bool
    prose: float
    path: KeyPath
    text_key: str
    keys: frozenset[str]


def json_table(file: TextFile, opening: str, names: ColumnNames) -> Table | None:
    """None if the file is not JSON."""
    suffix = file.source.suffix
    if _OTHER_NOTATION.match(opening):
        what = "in Python's or JavaScript's notation, which is not JSON"
        raise not_data(file.source.name, "notation", what)
    is_object, is_named = _OBJECT.match(opening), suffix in (".json", *_LINES_SUFFIXES)
    is_array = _ARRAY.match(opening) or (suffix == ".json" and opening.startswith("["))
    if not (is_object or is_array or is_named or SCRIPT.match(opening)):
        return None
    is_lines = not (is_array or SCRIPT.match(opening)) and _has_an_object_a_line(file, opening)
    pieces: Callable[[], Iterable[Piece]] = partial(line_pieces if is_lines else Stream, file)
    if not is_lines and (by_column := _read_by_column(file, opening)):
        pieces = by_column.copy
    rows = _Records(file, pieces, names).rows
    sample = [row.values for row in sample_of(rows())]
    columns = paths_in(sample)
    if len(sample) == 1 and _is_empty_answer(sample[0], names):
        detail = f"{file.source.name} holds no {names.kind}."
        raise Invalid(f"no_{names.kind}", coded("no_rows", detail, file=file.source.name))
    return Table(
        format="jsonl" if is_lines else "json",
        encoding=file.encoding,
        columns=columns,
        rows=rows,
        is_export=are_export_columns(set(columns)),
        warnings=file.warnings,
    )


def _is_empty_answer(record: Record, names: ColumnNames) -> bool:
    """Such as `{"status": "ok", "articles": []}`, or an API's error message."""
    content = [key for key in record if key not in hinted("status", record)]
    has_prose = any(prose_in(text_at(record, key)) >= SOME_PROSE for key in content)
    is_answer = [] in record.values() or not record.keys().isdisjoint(("status", "code"))
    return is_answer and not has_prose and not names.names_content(content)


def _has_an_object_a_line(file: TextFile, opening: str) -> bool:
    if re.match(r"\{[ \t]*[\r\n]", opening) or re.match(r'[^\r\n]*\}\{"', opening):
        return False
    if file.source.suffix in _LINES_SUFFIXES or opening.startswith("{'"):
        return True
    start = file.opening(2**20).rstrip()
    return bool(re.search(r"[\r\n]", start)) and not _OPEN_FIRST_LINE.match(start)


def _read_by_column(file: TextFile, opening: str) -> list[Piece]:
    """The rows of a table that was saved as one object of columns. Any other file has none."""
    if not (start := _BY_COLUMN.match(opening)):
        return []
    # A list can also be the first of a few values before the records, however many those are.
    is_sure = start[1] != "["
    text = file.whole("JSON by columns") if is_sure else take(file.lines(CHUNK_BYTES), LONGEST_ROW)
    try:
        table = DECODER.decode(text)
        if isinstance(table.get("columns"), list):
            rows, table = table["data"], table["columns"]
        else:
            columns = [each.values() if isinstance(each, dict) else each for each in table.values()]
            rows = list(zip(*columns, strict=True))
            is_one_record = len(table) == 1 and isinstance(columns[0], list)
            if is_one_record or any(isinstance(each, str) for each in columns):
                return []
        return [Piece((), dict(zip(table, row, strict=True))) for row in rows]
    except (ValueError, TypeError, KeyError, RecursionError):
        return []  # it only begins like one


class _Records:
    """They are at the place with the most prose, and wherever else objects have the same keys."""

    def __init__(
        self, file: TextFile, pieces: Callable[[], Iterable[Piece]], names: ColumnNames
    ) -> None:
        self._file, self._pieces, self._names = file, pieces, names
        nowhere = _Place(False, 0, (), "", frozenset())
        places = (place for place in self._places() if not hinted("account", place.path[-1:]))
        self._place = max(places, key=lambda place: place[:2], default=nowhere)

    def rows(self) -> Iterator[Row | Skip]:
        count = 0
        for path, value, fault, line in self._pieces():
            found = [] if fault else self._find(path, value, is_item=True)
            if not found and (fault or self._leads_to_records(path)):
                found = [None]
            for record in found:
                count += 1
                if isinstance(record, dict):
                    yield Row(line or count, record) if record else Skip(line or count, EMPTY_ROW)
                else:
                    yield Skip(line or count, fault or ADVICE)

    def _places(self) -> Iterator[_Place]:
        objects: dict[KeyPath, list[Record]] = {}
        for piece in islice(self._pieces(), _MOST_PIECES_SAMPLED):
            _gather(objects, piece.path, piece.value)
            if len(objects.get((), ())) == SAMPLE_ROWS:
                break
        seen: set[KeyPath] = set()
        while paths := [path for path in objects if path not in seen]:
            for path in paths:
                seen.add(path)
                place, is_final = self._judge(path, objects[path])
                yield place
                for record in objects[path] if len(path) < DEEPEST else ():
                    for key, value in record.items():
                        if not is_final or self._is_chosen_list((*path, key), value):
                            _gather(objects, (*path, key), value)

    def _is_chosen_list(self, path: KeyPath, value: Any) -> bool:
        """Of records, and not of a text's paragraphs, which `columns` can name in the same way."""
        if not (isinstance(value, list) and value and isinstance(value[0], dict)):
            return False
        leads_to_text = f".{path[-1]}." in f".{self._names.chosen.get('text')}"
        return leads_to_text and len(self._names.fields_in(value[0])) > 1

    def _judge(self, path: KeyPath, records: Sequence[Record]) -> tuple[_Place, bool]:
        """Also whether they are surely records, so that what they hold is no rival."""
        texts: dict[str, set[str]] = {}
        for record in records:
            for key, value in record.items():
                if isinstance(text := plain_value(value), str) and text:
                    texts.setdefault(key, set()).add(text)
        fields = {key: self._names.field_of(key) for key in texts}
        named = [key for key in texts if fields[key] in CONTENT_FIELDS]
        bodies = [key for key in named if fields[key] != "title" and not hinted("status", [key])]
        named += hinted("lesser_text", texts)
        prose = {key: sum(map(prose_in, texts[key])) for key in texts}
        weighed = {key: (prose[key] + 1) * (2.5 if key in named else 1) for key in texts}
        key = max(bodies or weighed, key=weighed.__getitem__, default="")
        wanted = str(self._names.chosen.get("text"))
        is_chosen = "." in wanted and f".{'.'.join((*path, key))}".endswith(f".{wanted}")
        keys = frozenset(key for record in records for key in record)
        is_varied = len(texts.get(key, ())) > 1
        has_prose = prose.get(key, 0) >= SOME_PROSE * len(records) and not hinted("status", [key])
        known = self._names.fields_in(keys)
        is_final = (
            (is_varied and has_prose)
            or (bool(bodies) and (is_varied or has_prose))
            or (bool(named) and len(known) >= _FIELDS_OF_A_RECORD)
        )
        # An object with a body beats any amount of prose around it, such as a feed's description.
        weight = weighed.get(key, 0) * (100 if bodies and is_final else 1)
        if self._heads_records(records[0], known, bool(bodies)):
            weight, is_final = 0, False
        return _Place(is_chosen, weight, path, key, keys), is_final

    def _heads_records(self, record: Record, known: set[str], has_body: bool) -> bool:
        """Whether it has a list of objects that look more like reports than it does itself."""
        for key, value in record.items():
            if isinstance(value, list) and value and isinstance(value[0], dict):
                inner = self._names.fields_in(value[0])
                has_content = "text" in inner or ("title" in inner and not has_body)
                if has_content and len(inner) > len(known) and not hinted("replies", [key]):
                    return True
        return False

    def _leads_to_records(self, path: KeyPath) -> bool:
        return self._place.path[: len(path)] == path

    def _find(self, path: KeyPath, value: Any, *, is_item: bool = False) -> list[Any]:
        """The records in a value. Where they should be, also what is none."""
        place = self._place
        if isinstance(value, list) and path:
            return [each for item in value for each in self._find(path, item, is_item=True)]
        if path == place.path:
            return [value]
        if not isinstance(value, dict) or len(path) > DEEPEST:
            return []
        if not self._leads_to_records(path):
            is_alike = 2 * len(place.keys & value.keys()) >= len(place.keys)
            # Not a search hit's `highlight`, which has the same keys, with lists of fragments.
            text = value.get(place.text_key)
            if is_alike and place.text_key in value and (is_item or isinstance(text, str)):
                return [value]
            if is_item:
                self._warn_of_text(path, value)
        found = {key: self._find((*path, key), inner) for key, inner in value.items()}
        records = [record for each in found.values() for record in each]
        key = next((key for key in found if found[key]), "")
        if len(records) == 1 and isinstance(records[0], dict) and isinstance(value[key], dict):
            # It only wraps the record, as a search hit does its `_source`, and may have the id.
            return [{name: value[name] for name in value if name != key} | records[0]]
        return records

    def _warn_of_text(self, path: KeyPath, record: Record) -> None:
        for key, value in record.items():
            is_text = isinstance(value, str) and self._names.field_of(key) in CONTENT_FIELDS
            if is_text and prose_in(value) >= SOME_PROSE / 2 and len(self._file.warnings) < 10:
                where = ".".join(path)
                warning = (
                    f"The objects under {where[:60]!r} have text too, but other keys than the "
                    "records, and were not read. To read them, give the text's whole path in "
                    "`columns`."
                )
                self._file.warn(coded("objects_not_read", warning, "columns.text", path=where))


def _gather(objects: dict[KeyPath, list[Record]], path: KeyPath, value: Any) -> None:
    if path in objects or len(objects) < _MOST_PLACES:
        items = value[:SAMPLE_ROWS] if isinstance(value, list) else [value]
        if records := [item for item in items if isinstance(item, dict)]:
            gathered = objects.setdefault(path, [])
            gathered += records[: SAMPLE_ROWS - len(gathered)]
