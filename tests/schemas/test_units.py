import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas import units
from schemas.base import InputError


@pytest.mark.parametrize(
    "text",
    [
        "170cm",
        " 170 CM",
        "170",
        "1,70 m",
        "1.7",
        "1700 mm",
        "5'7\"",
        "5\u2019 7\u201d",
        "5 ft 7 in",
        "67in",
        "1m70",
        "66 7/8 in",
    ],
)
def test_height_notations_are_parsed(text):
    assert units.parse_height_cm(text) == pytest.approx(170, abs=0.2)


@pytest.mark.parametrize(
    "text", ["", "tall", "67", "5.7", "1.7cm", "17 m", "-170", "nan", "170 kg"]
)
def test_invalid_or_ambiguous_height_is_refused(text):
    with pytest.raises(InputError, match="170cm"):
        units.parse_height_cm(text)


@given(st.floats(1, 250))
def test_units_convert_to_same_length(length):
    texts = (
        f"{length:.3f}cm",
        f"{length / 2.54:.4f} in",
        f"{length / 100:.5f} m".replace(".", ","),
    )
    for text in texts:
        assert units.parse_length_cm(text, "length") == pytest.approx(length, abs=0.01)
