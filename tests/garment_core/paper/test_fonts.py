import io
import unicodedata

import numpy as np
import pypdfium2
import pytest

from garment_core.paper.drawing import TextLabel
from garment_core.paper.pdf_canvas import create_canvas, draw_labels, save_canvas


def render_text_page(text):
    file = io.BytesIO()
    canvas = create_canvas(file, text, 12 + 2j)
    draw_labels(canvas, [TextLabel(text, 6 + 1j, 0.6)])
    save_canvas(canvas)
    return pypdfium2.PdfDocument(file.getvalue())[0]


@pytest.mark.parametrize(
    "name",
    ["Spódnica żółć", "Sukně řůž", "Gömlek İğş", "Áo dài lụa đỏ", "Φούστα", "Спідниця ґ",
     "连衣裙 襯衫", "スカート と", "치마 저고리"],
)  # fmt: skip
def test_each_letter_has_distinct_visible_glyph(name):
    page = render_text_page(unicodedata.normalize("NFD", name))
    assert page.get_textpage().get_text_range() == name
    letters = {*name} - {" "} | {"□"}
    bitmaps = {render_text_page(letter).render().to_numpy().tobytes() for letter in letters}
    assert len(bitmaps) == len(letters)
    assert all(np.frombuffer(bitmap, np.uint8).min() < 128 for bitmap in bitmaps)


@pytest.mark.parametrize("character", ["👗", "ש", "ف", "ก", "\x00", "\U00020bb7"])
def test_missing_glyph_becomes_box_and_keeps_other_text(character):
    page = render_text_page(f"<b>Ża{character}裙 1")
    assert page.get_textpage().get_text_range() == "<b>Ża□裙 1"
