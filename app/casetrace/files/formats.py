"""Tells a file's format from its content and its name."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import filetype

from casetrace.core.errors import coded
from casetrace.files.decoding import CUT, TextFile
from casetrace.files.delimited import Delimited, find_layout, read_lines
from casetrace.files.feeds import feed_table, is_feed
from casetrace.files.grids import grid_table
from casetrace.files.header import later_header
from casetrace.files.json_files import json_table
from casetrace.files.names import ColumnNames, hinted
from casetrace.files.rows import CUT_FILE, CUT_ROW, EMPTY_ROW, Row, Skip, Table, not_data
from casetrace.files.unpacking import Source
from casetrace.files.workbooks import is_workbook, workbook_table

PLAIN_TEXT_SUFFIXES = ("", ".txt", ".text")

_LONGEST_PROLOGUE = 2**16
_KIND_BYTES = 8192
_CONTROL_BYTE = re.compile(rb"[\0-\x08]")
_KIND_NAMES = {
    "doc": "a Word document (doc)",
    "ppt": "a PowerPoint presentation (ppt)",
    "pdf": "a PDF document",
    "rtf": "an RTF document",
}
_WORKBOOK_KINDS = ("zip", "xlsx", "xls", "ods", "docx", "pptx")  # those the workbook's reader tells
_PAGE = re.compile(r"(?is)(<!--.*?-->\s*)?<(!doctype html|html|head|body|table)[\s>]")
_XML = re.compile(r"(?i)<(\?xml|!doctype)|<([\w:]+)[^<>]*>\s*<[\w:]+[^<>]*>\s*<")
_LABELLED_LINE = re.compile(r"(?m)^(\w{2,20})[:：]")
_COMMA_IN_PROSE = re.compile(r'(?m)^[^"\n]*, |^\d{1,3},\d{3}\b|^[\d年月]+日,.*,')
_READ_AS_LINES = "but each line is read as a document. Save the file as CSV or JSON instead."
_LEAST_AGREEMENT = 0.8


def open_table(
    source: Source, names: ColumnNames, encoding: str | None, sheet: str | None
) -> Table:
    _refuse_other_kinds(source)
    if is_workbook(source):
        return workbook_table(source, names, sheet)
    file = TextFile(source, encoding)
    opening = file.opening()
    if opening.startswith("<") and is_feed(file.opening(_LONGEST_PROLOGUE)):
        return feed_table(file)
    if _PAGE.match(opening):
        raise not_data(source.name, "html", "an HTML page")
    if (xml := _XML.match(opening)) and (xml[1] or source.suffix not in PLAIN_TEXT_SUFFIXES):
        raise not_data(source.name, "xml", "XML, but neither RSS nor Atom")
    if table := json_table(file, opening, names):
        return table
    layout = find_layout(file, names)
    file.warnings.pop(CUT_FILE, None)  # a wrong separator can make it look so
    may_be_prose = names.kind == "documents" and source.suffix in PLAIN_TEXT_SUFFIXES
    if (
        may_be_prose
        and not names.is_chosen("text")
        and not _is_clearly_table(layout, opening, names)
    ):
        return _plain_text_table(file, opening, names)
    lines = partial(read_lines, file, layout.separator)
    table = grid_table(lines, layout.header, names, "csv", file.warnings)
    return replace(table, encoding=file.encoding, separator=layout.separator)


def _refuse_other_kinds(source: Source) -> None:
    start = source.first_bytes(_KIND_BYTES)
    kind = filetype.guess(start) if start else None
    if kind is None or kind.extension in _WORKBOOK_KINDS:
        return
    # A text can begin as such a file does, with BM or ID3.
    if kind.extension in _KIND_NAMES or _CONTROL_BYTE.search(start):
        what = kind.mime.partition("/")[0].replace("application", "file")
        name = _KIND_NAMES.get(kind.extension, f"a {kind.extension.upper()} {what}")
        raise not_data(source.name, kind.extension, name)


def _is_clearly_table(layout: Delimited, opening: str, names: ColumnNames) -> bool:
    header = layout.header
    if len(header.columns) == 1:
        return header.first_data_row == 2 and names.names_content(header.columns)
    has_values = layout.has_values and not (
        layout.separator == "," and _COMMA_IN_PROSE.search(opening)
    )
    # Excel saves "Unicode text" with tabs.
    has_header = header.line and (layout.separator == "\t" or hinted("lesser_text", header.columns))
    if (has_values or has_header) and layout.agreement >= _LEAST_AGREEMENT:
        return True
    return header.known_fields > 1 or names.names_content(header.columns)


def _plain_text_table(file: TextFile, opening: str, names: ColumnNames) -> Table:
    def rows() -> Iterator[Row | Skip]:
        for number, line in enumerate(map(str.strip, file.lines()), 1):
            if CUT in line:
                file.warn(CUT_FILE)
                yield Skip(number, CUT_ROW)
            else:
                yield Row(number, {"text": line}) if line else Skip(number, EMPTY_ROW)

    if len(names.fields_in(_LABELLED_LINE.findall(opening))) > 2:
        warning = f"Lines such as 发布时间：… look like the fields of posts, {_READ_AS_LINES}"
        file.warn(coded("lines_look_like_fields", warning))
    elif later_header(1, re.split(r"\W+", opening.partition("\n")[0]), names):
        warning = f"The first line looks like a header with an unusual separator, {_READ_AS_LINES}"
        file.warn(coded("unusual_separator", warning))
    return Table(
        format="text", encoding=file.encoding, columns=["text"], rows=rows, warnings=file.warnings
    )
