"""A manuscript as a Word file in APA style: the text, and then its tables and figures."""

import io
import re
from collections.abc import Mapping, Sequence
from xml.sax.saxutils import escape

from docx import Document
from docx.document import Document as WordDocument
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_COLOR_INDEX
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Inches, Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph

from ..blocks import Plot, Section, Table, Text
from ..layout.grid import Cell, grid
from .text import styled

_TEXT_WIDTH = Mm(160)
_INDENT = Inches(0.5)
_RULE = 'w:val="single" w:sz="6" w:color="000000"'
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def word_file(
    title: str,
    notices: Sequence[str],
    sections: Sequence[Section],
    numbers: Mapping[Plot | Table, str],
    pictures: Mapping[Plot, Mapping[str, bytes]],
) -> bytes:
    document = _blank()
    _write(document.add_paragraph(style="Heading 1"), title)
    for notice in notices:
        document.add_paragraph().add_run(notice).font.highlight_color = WD_COLOR_INDEX.YELLOW
    for section in sections:
        document.add_heading(section.title, 1)
        for block in (block for block in section.blocks if isinstance(block, Text)):
            if block.lead:
                _write(document.add_paragraph(style="Heading 2"), block.lead)
            look = _write(document.add_paragraph(), block.text).paragraph_format
            hanging = section.title == "References"
            look.line_spacing = 2
            look.left_indent, look.first_line_indent = (_INDENT, -_INDENT) if hanging else (0, _INDENT)
    for place, (block, number) in enumerate(numbers.items()):
        name, _, note = block.caption.partition(". ")
        heading, naming = document.add_paragraph(), document.add_paragraph()
        heading.add_run(number).bold = True
        naming.add_run(_clean(name.rstrip("."))).italic = True
        heading.paragraph_format.page_break_before, heading.paragraph_format.space_before = not place, Pt(24)
        heading.paragraph_format.keep_with_next = naming.paragraph_format.keep_with_next = True
        if isinstance(block, Table):
            _add_table(document, block)
        else:
            _add_picture(document, pictures[block]["png"])
        if note:
            (paragraph := document.add_paragraph()).add_run("Note. ").italic = True
            _write(paragraph, note).paragraph_format.space_before = Pt(6)
    document.save(file := io.BytesIO())
    return file.getvalue()


def _blank() -> WordDocument:
    document = Document()
    document.core_properties.author = document.core_properties.comments = ""
    page = document.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = Mm(25)
    for name in "Normal", "Heading 1", "Heading 2":
        font = document.styles[name].font  # pyright: ignore[reportAttributeAccessIssue]
        font.name, font.size, font.color.rgb = "Times New Roman", Pt(12), RGBColor(0, 0, 0)
        for theme in "w:asciiTheme", "w:hAnsiTheme":  # which would go before the name
            font.element.rPr.rFonts.attrib.pop(qn(theme), None)
    document.styles["Heading 1"].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER  # pyright: ignore
    return document


def _clean(text: str) -> str:
    return _NOT_XML.sub("", text)


def _write(paragraph: Paragraph, text: str) -> Paragraph:
    for words, style in styled(_clean(text)):
        run = paragraph.add_run(words)
        if style == "italic":
            run.italic = True
        elif style == "gap":
            run.font.highlight_color = WD_COLOR_INDEX.YELLOW
    return paragraph


def _add_picture(document: WordDocument, png: bytes) -> None:
    paragraph = document.add_paragraph()
    paragraph.paragraph_format.keep_with_next = True
    picture = paragraph.add_run().add_picture(io.BytesIO(png))
    if picture.width > _TEXT_WIDTH:
        picture.width, picture.height = _TEXT_WIDTH, picture.height * _TEXT_WIDTH // picture.width


def _add_table(document: WordDocument, table: Table) -> None:
    """Ruled above, below and under its headings. python-docx has no rules, so the rows are written as XML."""

    def row(cells: Sequence[Cell], heading: bool = False) -> str:
        kind, content = "<w:tblHeader/>" * heading, "".join(cell(each, heading) for each in cells)
        return f"<w:tr><w:trPr><w:cantSplit/>{kind}</w:trPr>{content}</w:tr>"

    def cell(each: Cell, ruled: bool) -> str:
        rule = f"<w:tcPr><w:tcBorders><w:bottom {_RULE}/></w:tcBorders></w:tcPr>" * ruled
        place = (
            f'<w:keepNext/><w:spacing w:before="40" w:after="40"/><w:jc '
            f'w:val="{"right" if each.numeric else "left"}"/>'
        )
        text = (
            f'<w:rPr>{"<w:b/>" * each.bold}<w:sz w:val="20"/></w:rPr><w:t>{escape(_clean(each.text))}</w:t>'
        )
        return f"<w:tc>{rule}<w:p><w:pPr>{place}</w:pPr><w:r>{text}</w:r></w:p></w:tc>"

    shown = grid(table)
    lengths = [
        3 + max(*map(len, heading.text.split() or [""]), *(min(len(each.text), 30) for each in cells), 0)
        for heading, *cells in zip(shown.headings, *shown.rows, strict=True)
    ]
    columns = "".join(f'<w:gridCol w:w="{_TEXT_WIDTH.twips * each // sum(lengths)}"/>' for each in lengths)
    look = (
        f'<w:tblW w:w="5000" w:type="pct"/><w:tblBorders><w:top {_RULE}/><w:bottom {_RULE}/></w:tblBorders>'
    )
    rows = row(shown.headings, heading=True) + "".join(map(row, shown.rows))
    xml = f"<w:tbl {nsdecls('w')}><w:tblPr>{look}</w:tblPr><w:tblGrid>{columns}</w:tblGrid>{rows}</w:tbl>"
    document.element.body.sectPr.addprevious(parse_xml(xml))
