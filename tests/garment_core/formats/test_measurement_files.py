import json
import re

import pytest
import yaml

from garment_core.formats.measurement_files import read_measurements
from schemas.base import InputError
from schemas.body import Measurements


def write_file(tmp_path, text, name="file.yaml", encoding="utf-8"):
    path = tmp_path / name
    path.write_text(text, encoding=encoding)
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.yaml", "body:\n  height: 170\n  waist: 76.2\n  _derived: 3\n"),
        ("b.YML", "Height: 1,70 m\r\nWAIST: 30 in\r\n"),
        ("c.JSON", '{\n\t"Height": "170cm",\n\t"waist": "76,2"\n}'),
    ],
)
def test_formats_encodings_and_units_are_accepted(tmp_path, name, text, encoding):
    assert read_measurements(write_file(tmp_path, text, name, encoding)) == {
        "height": 170,
        "waist": 76.2,
    }


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("hips: 38", "inches"),
        ("hipps: 98", "hips"),
        ("hips: 98\nHips: 90", "twice"),
        ("", "no measurements"),
        ("a: [", "YAML"),
    ],
)
def test_invalid_file_is_refused_with_reason(tmp_path, text, expected_message):
    with pytest.raises(InputError, match=expected_message):
        read_measurements(write_file(tmp_path, text))


TRUNK = "height: 168\nbust: 92\nwaist: 74\nhips: 99\n"


def read_refusal(tmp_path, text, height=None):
    with pytest.raises(InputError) as error:
        read_measurements(write_file(tmp_path, text), height)
    assert "\n" not in str(error.value)
    return str(error.value)


@pytest.mark.parametrize(
    ("text", "start", "advice"),
    [
        (TRUNK + "arm_length: 23", "arm_length of 23 cm", "'arm_length: 23 in'"),
        ("arm_length: 23", "arm_length of 23 cm", "'arm_length: 23 in'"),
        ("height: 180 cm\nwaist: 46", "waist of 46 cm", "'waist: 46 in'"),
        (TRUNK + "wrist: 155", "wrist of 155 cm", "'wrist: 155 mm'"),
        (TRUNK + "arm_length: 0.58", "arm_length of 0.58 cm", "'arm_length: 0.58 m'"),
        ("height: 172\nhips: 102\nthigh: 31 cm", "leg_circ of 31 cm", "a girth, not a width"),
        (TRUNK + "neck_w: 35", "neck_w of 35 cm", "a width, not a girth"),
        (TRUNK + "back_width: 100", "back_width of 100 cm", "a width, not a girth"),
        (TRUNK + "underbust: 135", "underbust of 135 cm", "Measure it again"),
        (TRUNK + "arm_length: 23 cm", "arm_length of 23 cm", "Measure it again"),
        (TRUNK + "arm_length: 12", "arm_length of 12 cm", "Measure it again"),
        ("height: 168\nbust: 36\nwaist: 29\nhips: 39", "bust of 36 cm", "Also check waist, hips"),
        ("shoulder_incl: 70", "shoulder_incl of 70 degrees", "Measure it again"),
        ("height: 125\narm_length: 66\nwaist_line: 45\nhead_l: 26", "height of 125 cm", "again"),
    ],
)
def test_refusal_names_the_key_the_range_and_the_likely_cause(tmp_path, text, start, advice):
    message = read_refusal(tmp_path, text)
    assert message.startswith(f"file.yaml: {start}")
    assert re.search(r"expected [\d.]+ to [\d.]+ (cm|degrees)", message)
    assert advice in message


@pytest.mark.parametrize(
    "text",
    [
        "{waist: 170}",
        "{height: 175, bust: 160, waist: 170, hips: 165, leg_circ: 88, wrist: 21}",
        "{height: 140, bust: 74, waist: 56, hips: 78, arm_length: 43, shoulder_w: 31}",
        "{height: 124, bust: 88, waist: 72, hips: 102, arm_length: 35, waist_line: 36, head_l: 25}",
        "{height: 163, bust: 128, underbust: 78, waist: 72, hips: 98, back_width: 42}",
        "{height: 165, bust: 98, underbust: 84, waist: 122, hips: 104, waist_back_width: 38}",
        "{height: 178, bust: 145, waist: 82, hips: 108, leg_circ: 78, shoulder_w: 54}",
        "{height: 162, bust: 108, waist: 95, hips: 165, leg_circ: 100}",
        "{height: 180, bust: 76, waist: 55, hips: 82, leg_circ: 41}",
        "{height: 218, bust: 112, waist: 92, hips: 110, arm_length: 78}",
        "{arm_pose_angle: 0, shoulder_incl: 13}",
    ],
)
def test_bodies_outside_the_survey_are_accepted(tmp_path, text):
    assert read_measurements(write_file(tmp_path, text)) == yaml.safe_load(text)


@pytest.mark.parametrize("name", [name for name in Measurements.model_fields if name != "height"])
def test_every_measurement_is_checked(tmp_path, body, name):
    values = body.measurements.model_dump()
    assert read_measurements(write_file(tmp_path, json.dumps(values))) == values
    values[name] *= 10
    assert read_refusal(tmp_path, json.dumps(values)).startswith(f"file.yaml: {name} of")


def test_height_argument_is_used_in_the_check(tmp_path):
    path = write_file(tmp_path, "arm_length: 40")
    assert read_measurements(path, 135) == {"arm_length": 40, "height": 135}
    assert "for height 195 cm" in read_refusal(tmp_path, "arm_length: 40", 195)
    assert "Give it once" in read_refusal(tmp_path, "height: 170", 180)


def test_line_quoted_in_refusal_confirms_value(tmp_path):
    message = read_refusal(tmp_path, TRUNK + "thigh: 13 in")
    (line,) = re.findall(r"is correct, write '(.*?)'", message)
    assert read_measurements(write_file(tmp_path, TRUNK + line))["leg_circ"] == 33.02


@pytest.mark.parametrize("text", ["33 confirmed", "33cm, Confirmed", "330 mm (CONFIRMED)"])
def test_confirmation_applies_to_one_value_only(tmp_path, text):
    confirmed = f"{TRUNK}leg_circ: {text}\n"
    assert read_measurements(write_file(tmp_path, confirmed))["leg_circ"] == 33
    assert "arm_length of 23" in read_refusal(tmp_path, confirmed + "arm_length: 23")


@pytest.mark.parametrize("suffix", ["", " confirmed"])
def test_impossible_value_cannot_be_confirmed(tmp_path, suffix):
    message = read_refusal(tmp_path, f"{TRUNK}back_width: 100{suffix}")
    assert "back_width of 100 cm is impossible" in message
    assert "confirmed" not in message


def test_keys_beside_body_are_used_or_refused(tmp_path):
    expected = {"height": 150, "bust": 92}
    assert read_measurements(write_file(tmp_path, "height: 150\nbody:\n  bust: 92")) == expected
    assert read_measurements(write_file(tmp_path, "body:\nheight: 150\nbust: 92")) == expected
    assert "'colour'" in read_refusal(tmp_path, "colour: red\nbody:\n  bust: 92")
    assert "bust twice" in read_refusal(tmp_path, "chest: 90\nbody:\n  bust: 92")
    assert "'slim'" in read_refusal(tmp_path, "height: 150\nbody: slim")


@pytest.mark.parametrize("text", ["wrist: 0", "wrist: -16", "wrist: 16 deg", "shoulder_incl: 8 in"])
def test_value_of_the_wrong_sign_or_dimension_is_refused(tmp_path, text):
    assert read_refusal(tmp_path, text).startswith(text.partition(":")[0])
