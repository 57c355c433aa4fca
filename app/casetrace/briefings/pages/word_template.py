"""An empty A4 Word document with our styles, in place of python-docx's."""

from importlib.resources import files
from string import Template

import docx
from docx.document import Document
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Mm

from casetrace.briefings.pages.blocks import Page
from casetrace.briefings.schemas import Language
from casetrace.core.times import now

TEXT_WIDTH = Mm(156)  # as in Chinese official documents

_LONGEST_PROPERTY = 127  # Word takes 255 UTF-16 units, and a character may be two
_LOCALES: dict[Language, str] = {"zh": "zh-CN", "en": "en-GB"}
_LOOKS: dict[Language, dict[str, str | int]] = {
    "zh": {
        "title_color": "C00000",
        "title_size": 64,
        "title_spacing": 120,
        "line": 360,
        "align": "both",
        "indent": 440,
        "bullet_indent": 680,
        "section_digits": "chineseCounting",
        "section_mark": "、",
        "case_number": "%2.",
    },
    "en": {
        "title_color": "000000",
        "title_size": 48,
        "title_spacing": 0,
        "line": 300,
        "align": "left",
        "indent": 0,
        "bullet_indent": 360,
        "section_digits": "decimal",
        "section_mark": " ",
        "case_number": "%1.%2",
    },
}
_SETTINGS = f"""
<w:settings {nsdecls("w")}>
  <w:characterSpacingControl w:val="compressPunctuation"/>
  <w:compat>
    <w:useFELayout/>
    <w:compatSetting w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word"
      w:val="15"/>
  </w:compat>
  <w:themeFontLang w:val="en-GB" w:eastAsia="zh-CN"/>
</w:settings>"""
_PAGE_NUMBER = f"""
<w:fldSimple {nsdecls("w")} w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>"""
_NEEDED_PARTS = {
    RELATIONSHIP_TYPE.OFFICE_DOCUMENT,
    RELATIONSHIP_TYPE.CORE_PROPERTIES,
    RELATIONSHIP_TYPE.STYLES,
    RELATIONSHIP_TYPE.NUMBERING,
    RELATIONSHIP_TYPE.SETTINGS,
}


def empty_document(page: Page) -> Document:
    document = docx.Document()
    # python-docx's template also has a thumbnail of another page, a theme and unused styles.
    for relationships in (document.part.package.rels, document.part.rels):
        for key in [key for key, to in relationships.items() if to.reltype not in _NEEDED_PARTS]:
            del relationships[key]
    for element, xml in (
        (document.styles.element, _filled("word_styles.xml", page.language)),
        (document.part.numbering_part.element, _filled("word_numbering.xml", page.language)),
        (document.settings.element, _SETTINGS),
    ):
        element.clear()
        element.extend(parse_xml(xml.encode()))
    _set_up_paper(document)
    _set_properties(document, page)
    return document


def _filled(name: str, language: Language) -> str:
    template = files(__package__).joinpath(name).read_text(encoding="utf-8")
    return Template(template).substitute(_LOOKS[language])


def _set_up_paper(document: Document) -> None:
    section = document.sections[0]
    section.page_width, section.page_height = Mm(210), Mm(297)
    section.left_margin = section.right_margin = Mm((210 - TEXT_WIDTH.mm) / 2)
    section.top_margin = section.bottom_margin = Mm(25)
    footer = section.footer.paragraphs[0]
    footer.add_run("— ")
    footer._p.append(parse_xml(_PAGE_NUMBER))
    footer.add_run(" —")


def _set_properties(document: Document, page: Page) -> None:
    properties = document.core_properties
    properties.title = page.full_title[:_LONGEST_PROPERTY]
    properties.language = _LOCALES[page.language]
    properties.author = properties.last_modified_by = properties.comments = ""
    properties.created = properties.modified = now()
