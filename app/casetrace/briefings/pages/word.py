"""Writes a page as a Word file.

Paragraphs and tables are built as XML elements. python-docx's `add_paragraph` and `add_run` search
the document and its styles each time, which is several times slower.
"""

import io
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from docx.document import Document
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.oxml.xmlchemy import BaseOxmlElement as Element

from casetrace.briefings.pages.blocks import (
    Block,
    Chart,
    Citation,
    Column,
    Heading,
    Label,
    Line,
    Page,
    Paragraph,
    Source,
    Span,
    Table,
)
from casetrace.briefings.pages.picture import draw_chart
from casetrace.briefings.pages.text import has_chinese, printable, shorten
from casetrace.briefings.pages.word_template import TEXT_WIDTH, empty_document

_STYLES = {"body": "BodyText", "facts": "Facts", "bullet": "ListBullet", "remark": "Remark"}
_ADDRESS_WIDTH = 95  # a line; the link itself is never cut


def write_word(page: Page) -> bytes:
    document = empty_document(page)
    elements = [
        _paragraph("Title", [_run(page.title)]),
        _paragraph("Subtitle", [_run(page.subtitle)]),
    ]
    for block, following in zip_longest(page.blocks, page.blocks[1:]):
        elements += _block(block, following, document)
    document.element.body[:0] = elements
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def _block(block: Block, following: Block | None, document: Document) -> list[Element]:
    match block:
        case Heading():
            return [_paragraph(f"Heading{block.level}", [_run(block.text)])]
        case Paragraph():
            keep = [_element("keepNext")] if _introduces(block, following) else []
            return [_paragraph(_STYLES[block.style], map(_span, block.line), *keep)]
        case Table():
            return [_table(block)]
        case Chart():
            return [_picture(block, document), _paragraph("Caption", [_run(block.caption)])]
        case Source():
            return [_source(block, document)]


def _introduces(paragraph: Paragraph, following: Block | None) -> bool:
    if not isinstance(following, Paragraph):
        return False
    return paragraph.style == "facts" or (paragraph.style, following.style) == ("body", "bullet")


def _picture(chart: Chart, document: Document) -> Element:
    picture = document.part.new_pic_inline(io.BytesIO(draw_chart(chart)), TEXT_WIDTH)
    picture.docPr.set("descr", chart.description)
    for side in "TBLR":  # or LibreOffice adds a margin, and the picture sticks out
        picture.set(f"dist{side}", "0")
    return _paragraph("Figure", [_element("r", _element("drawing", picture))])


def _source(source: Source, document: Document) -> Element:
    content = [
        _element("bookmarkStart", id=source.number, name=_bookmark(source.number)),
        _run(f"[{source.number}]"),
        _element("bookmarkEnd", id=source.number),
        _element("r", _element("tab")),
        _run(source.text),
    ]
    if source.address:
        key = f"link{source.number}"
        document.part.rels.add_relationship(
            RELATIONSHIP_TYPE.HYPERLINK, source.address, key, is_external=True
        )
        link = _element("hyperlink", _run(shorten(source.address, _ADDRESS_WIDTH), "Hyperlink"))
        link.set(qn("r:id"), key)
        content += [_run(" "), link]
    return _paragraph("Bibliography", content)


def _table(table: Table) -> Element:
    properties = _element(
        "tblPr",
        _element("tblStyle", val="ReportTable"),
        _element("tblW", w=TEXT_WIDTH.twips, type="dxa"),
        _element("tblLayout", type="fixed"),
        _element("tblLook", val="0020", firstRow=1),
    )
    grid = _element("tblGrid", *(_element("gridCol", w=_width(each)) for each in table.columns))
    header = [[Label(column.name)] for column in table.columns]
    last = len(table.rows)
    kept = {0, 1, last - 1} - {last}  # with the next row, so that none is alone on a page
    rows = [
        _row(table.columns, cells, is_header=index == 0, keep=index in kept)
        for index, cells in enumerate([header, *table.rows])
    ]
    return _element("tbl", properties, grid, *rows)


def _row(columns: Sequence[Column], cells: Sequence[Line], is_header: bool, keep: bool) -> Element:
    header = [_element("tblHeader")] if is_header else []
    row = _element("tr", _element("trPr", _element("cantSplit"), *header))
    for column, line in zip(columns, cells, strict=True):
        settings = [_element("keepNext")] if keep else []
        if column.numeric:
            settings.append(_element("jc", val="right"))
        width = _element("tcPr", _element("tcW", w=_width(column), type="dxa"))
        row.append(_element("tc", width, _paragraph("TableText", map(_span, line), *settings)))
    return row


def _width(column: Column) -> int:
    return int(TEXT_WIDTH.twips) * column.width // 100


def _paragraph(style: str, content: Iterable[Element], *settings: Element) -> Element:
    return _element("p", _element("pPr", _element("pStyle", val=style), *settings), *content)


def _span(span: Span) -> Element:
    match span:
        case str():
            return _run(span)
        case Label():
            return _run(span.text, "Strong")
        case Citation():
            mark = _run(f"[{span.number}]", "Citation")
            return _element("hyperlink", mark, anchor=_bookmark(span.number))


def _run(text: str, style: str | None = None) -> Element:
    settings = [_element("rStyle", val=style)] if style else []
    if has_chinese(text):  # or Word sets its quotation marks and dashes in the Latin font
        settings.append(_element("rFonts", hint="eastAsia"))
    content = _element("t")
    content.text = printable(text)
    content.set(qn("xml:space"), "preserve")
    return _element("r", *([_element("rPr", *settings)] if settings else []), content)


def _bookmark(number: int) -> str:
    return f"_source{number}"  # Word hides a name that starts so


def _element(tag: str, /, *children: Element, **attributes: str | int) -> Element:
    named = {qn(f"w:{name}"): str(value) for name, value in attributes.items()}
    element: Element = OxmlElement(f"w:{tag}", named)
    element.extend(children)
    return element
