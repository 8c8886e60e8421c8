import csv
import io
from datetime import datetime
from xml.etree import ElementTree

import dxfgrabber
import numpy as np
import pypdfium2
import pytest
from pypdf import PdfReader

from benchmarks.paper import check_random_design
from garment_core.constructions import ordinary
from garment_core.drafting import draft
from garment_core.paper.files import render_pattern_files
from garment_core.sewing.instructions import build_instructions
from garment_core.sewing.piece_set import build_piece_set
from schemas.body import Figure

# It has characters that are markup in SVG, ReportLab and DXF, and some outside Latin-1.
GARMENT_NAME = '<b>Юбка & "裙" a/b\\P %%d'
PAGE_SIZES_MM = {".pdf": (210, 297), ".letter.pdf": (215.9, 279.4), ".a0.pdf": (841, 1189)}
POINTS_PER_MM = 72 / 25.4


@pytest.fixture(scope="module")
def piece_set(body):
    return build_piece_set(draft(ordinary("skirt", "skirt"), body.measurements))


@pytest.fixture(scope="module")
def instructions(piece_set, body):
    return build_instructions(piece_set, GARMENT_NAME, Figure(), body.measurements)


@pytest.fixture(scope="module")
def files(piece_set, instructions):
    return render_pattern_files(piece_set, instructions, datetime(2027, 1, 2))


@pytest.fixture(scope="module")
def dxf_document(files):
    return dxfgrabber.read(io.StringIO(files[".dxf"].decode()))


def read_page_text(pdf_data, page_index):
    return pypdfium2.PdfDocument(pdf_data)[page_index].get_textpage().get_text_range()


@pytest.mark.parametrize("index", range(8))
def test_files_of_random_design_read_back_without_defects(people, index):
    assert check_random_design(people, 1, index).defects == set()


@pytest.mark.parametrize(("suffix", "size_mm"), PAGE_SIZES_MM.items())
def test_every_page_has_paper_size(files, suffix, size_mm):
    sizes = [page.get_size() for page in pypdfium2.PdfDocument(files[suffix])]
    assert np.allclose(sizes, np.array(size_mm) * POINTS_PER_MM, atol=0.1)


@pytest.mark.parametrize("suffix", PAGE_SIZES_MM)
def test_first_page_has_size_warning_and_test_square(files, suffix):
    text = " ".join(read_page_text(files[suffix], 0).split())
    assert "scale is only assumed" in text
    assert "must be 10 cm" in text


@pytest.mark.parametrize("suffix", PAGE_SIZES_MM)
def test_print_scaling_is_disabled(files, suffix):
    assert PdfReader(io.BytesIO(files[suffix])).viewer_preferences.print_scaling == "/None"


def test_projector_pdf_is_one_layered_page(files):
    reader = PdfReader(io.BytesIO(files[".projector.pdf"]))
    layers = [group.get_object()["/Name"] for group in reader.root_object["/OCProperties"]["/OCGs"]]
    assert len(reader.pages) == 1
    assert {"Cut lines", "Sew lines", "Grid of 10 cm"} <= set(layers)
    assert len(reader.pages[0]["/Resources"]["/Properties"]) == len(layers)


def test_svg_escapes_garment_name(files):
    text_elements = ElementTree.fromstring(files[".svg"]).iterfind(".//{*}text")
    assert GARMENT_NAME in [element.text for element in text_elements]


def test_pdf_escapes_garment_name(files):
    assert GARMENT_NAME in read_page_text(files[".pdf"], 0)


def test_dxf_escapes_control_codes_in_garment_name(dxf_document):
    texts = [entity.text for entity in dxf_document.entities if entity.dxftype == "TEXT"]
    assert "Units: METRIC" in texts
    assert "\\P" not in texts[0]
    assert "%" not in texts[0]


def test_seam_table_refers_to_every_dxf_block(files, dxf_document):
    rows = csv.DictReader(io.StringIO(files[".seams.csv"].decode()))
    piece_names = {row[column] for row in rows for column in ("a_piece", "b_piece")}
    assert piece_names == {block.name for block in dxf_document.blocks}


@pytest.mark.parametrize("suffix", [*PAGE_SIZES_MM, ".projector.pdf"])
def test_every_font_is_embedded(files, suffix):
    fonts = [
        font.get_object()
        for page in PdfReader(io.BytesIO(files[suffix])).pages
        for font in page["/Resources"]["/Font"].values()
    ]
    assert fonts
    assert all("/FontFile2" in font["/FontDescriptor"] for font in fonts)


def test_instruction_pages_list_finished_measurements(files, instructions):
    measurements = instructions.finished_measurements_cm
    assert list(measurements) == ["waist", "hips", "hem", "length"]
    text = read_page_text(files[".pdf"], 1)
    for name, value in measurements.items():
        assert f"{name.capitalize()} {value:g} cm" in text
