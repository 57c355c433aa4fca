"""Writes a page as Markdown, in which users' text stays text."""

import re
from collections.abc import Iterable
from itertools import groupby

from casetrace.briefings.pages.blocks import (
    Block,
    Chart,
    Citation,
    Heading,
    Label,
    Line,
    Page,
    Paragraph,
    Source,
    Table,
)
from casetrace.briefings.pages.text import printable

# Only the signs that could mean something where they stand, so that the file stays easy to read.
_MARKUP = re.compile(
    r"""
      [\\`*~]
    | (?<![^\W_])_ | _(?![^\W_])            # inside a word it is no emphasis
    | <(?!\ )
    | &(?=\#?\w+;)
    | \[(?=\^|\d+\])                        # would pass for a citation
    | :(?=//) | (?<=www)\. | (?<=[a-z0-9])@ # some viewers make links of bare addresses
    """,
    re.VERBOSE | re.IGNORECASE,
)
_BLOCK_START = re.compile(r"^(?=[#>+=\[-])|^\d+(?=[.)](?: |$))")


def write_markdown(page: Page) -> str:
    parts = [f"# {_heading(page.full_title)}"]
    for list_kind, blocks in groupby(page.blocks, _list_kind):
        parts.append(("\n" if list_kind else "\n\n").join(map(_block, blocks)))
    return "\n\n".join(parts) + "\n"


def _list_kind(block: Block) -> str | None:
    if isinstance(block, Source):
        return "numbered"
    return "bullets" if isinstance(block, Paragraph) and block.style == "bullet" else None


def _block(block: Block) -> str:
    match block:
        case Heading():
            return f"#{'#' * block.level} {_heading(block.text)}"
        case Paragraph():
            return ("- " if block.style == "bullet" else "") + _paragraph(block.line)
        case Table():
            return _table(block)
        case Chart():
            return f"{_paragraph([block.table_caption])}\n\n{_table(block.table)}"
        case Source():
            link = f" <{block.address}>" if block.address else ""
            text = f"{_paragraph([block.text])}{link} {_inline([block.identity])}"
            return f"{block.number}. {text}"


def _table(table: Table) -> str:
    def row(cells: Iterable[str]) -> str:
        return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"

    header = row(column.name for column in table.columns)
    rule = row("---:" if column.numeric else "---" for column in table.columns)
    return "\n".join([header, rule, *(row(map(_inline, cells)) for cells in table.rows)])


def _heading(text: str) -> str:
    return re.sub(r"#$", r"\\#", _inline([text]))  # or it would be taken as a closing mark


def _paragraph(line: Line) -> str:
    return _BLOCK_START.sub(r"\g<0>\\", _inline(line), count=1)


def _inline(line: Line) -> str:
    parts = []
    # Neighbouring texts are escaped as one, as markup could lie across them.
    for is_text, spans in groupby(line, lambda span: isinstance(span, str)):
        if is_text:
            parts.append(_MARKUP.sub(r"\\\g<0>", printable("".join(map(str, spans)))))
            continue
        for span in spans:
            if isinstance(span, Label):
                parts.append(f"**{span.text}**")
            elif isinstance(span, Citation):
                parts.append(f"[{span.number}]")
    text = "".join(parts).strip().replace("](", r"]\(")
    return text.replace("$", r"\$") if text.count("$") > 1 else text  # two can enclose maths
