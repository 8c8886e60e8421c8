"""The fonts that PDFs embed, and the choice of a font for each character of a text."""

import io
import lzma
import unicodedata
from functools import cache
from importlib.resources import files
from itertools import groupby
from typing import NamedTuple

from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

REGULAR_FONT = "LiberationSans-Regular"
BOLD_FONT = "LiberationSans-Bold"
CJK_FONT = "WenQuanYiMicroHei"
MISSING_GLYPH = "\N{WHITE SQUARE}"
# ReportLab lays text out from left to right, so it would reverse words of these classes.
RIGHT_TO_LEFT_CLASSES = ("R", "AL")
MAX_CODE_POINT = 0xFFFF  # ReportLab writes invalid ToUnicode entries above this.
FONT_DIRECTORY = files("garment_core.paper") / "font_files"

for _name in (REGULAR_FONT, BOLD_FONT):
    _font_file = io.BytesIO((FONT_DIRECTORY / f"{_name}.ttf").read_bytes())
    pdfmetrics.registerFont(TTFont(_name, _font_file))


class TextRun(NamedTuple):
    font_name: str
    text: str


def split_text_runs(text: str, font_name: str = REGULAR_FONT) -> list[TextRun]:
    """Split `text` into runs of one font, preferring `font_name`.

    A character that no font can draw becomes MISSING_GLYPH. Invisible format characters, such as
    joiners and direction marks, are dropped.
    """
    glyphs = [
        _select_glyph(" " if character.isspace() else character, font_name)
        for character in unicodedata.normalize("NFC", text)
        if unicodedata.category(character) != "Cf"
    ]
    return [
        TextRun(name, "".join(glyph.text for glyph in group))
        for name, group in groupby(glyphs, lambda glyph: glyph.font_name)
    ]


def _select_glyph(character: str, font_name: str) -> TextRun:
    is_supported = (
        ord(character) <= MAX_CODE_POINT
        and unicodedata.category(character) != "Cc"
        and unicodedata.bidirectional(character) not in RIGHT_TO_LEFT_CLASSES
    )
    if is_supported and _has_glyph(pdfmetrics.getFont(font_name), character):
        return TextRun(font_name, character)
    if is_supported and _has_glyph(_load_cjk_font(), character):
        return TextRun(CJK_FONT, character)
    return TextRun(font_name, MISSING_GLYPH)


def _has_glyph(font: TTFont, character: str) -> bool:
    glyph_indices = font.face.charToGlyph or {}
    return bool(glyph_indices.get(ord(character)))  # Glyph 0 is .notdef.


@cache
def _load_cjk_font() -> TTFont:
    """Register the CJK font on first use: it is large, and few names need it."""
    data = lzma.decompress((FONT_DIRECTORY / "wqy-microhei.ttc.xz").read_bytes())
    font = TTFont(CJK_FONT, io.BytesIO(data))
    pdfmetrics.registerFont(font)
    return font
