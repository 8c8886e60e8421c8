import subprocess
import sys
from dataclasses import replace

import numpy as np

from garment_core.constructions import ordinary
from garment_core.decoder.decoding import DECODER_WEIGHTS_PATH, midpoints
from garment_core.drafting import draft
from garment_core.parameters import NOT_VISIBLE, PARAMETERS, edited, list_active_parameters
from garment_core.questionnaire import decode, template_of
from schemas.design.ask import LabeledInterval


def test_decoded_design_agrees_with_unmasked_answers(designs, people):
    rng = np.random.default_rng(0)
    for index, design in enumerate(designs[:60]):
        template = template_of(design)
        parameters = list_active_parameters(design)
        masked_names = []
        if index % 2:
            masked_names = [parameter.name for parameter in parameters if rng.random() < 0.3]
        decoded = decode(template | dict.fromkeys(masked_names, NOT_VISIBLE), "dress")
        for parameter in parameters:
            if parameter.name not in masked_names:
                assert parameter.to_answer(parameter.get_value(decoded)) == template[parameter.name]
        assert draft(decoded, people[0]).panels


def test_masked_values_depend_on_other_answers():
    coat = decode({"shirt.length": "at the knee"}, "jacket")
    blazer = decode({"shirt.length": "at the hips"}, "jacket")
    assert coat.shirt.flare > blazer.shirt.flare + 0.1
    assert decode({"pants.flare": "hugging the ankle"}, "trousers").pants.knee < 0.9
    assert decode({"flare-skirt.suns": "a few folds"}, "skirt").meta.bottom != "PencilSkirt"


def test_explicit_number_is_unchanged():
    assert decode({"Sleeve.Length": 0.123}, "top").sleeve.length == 0.123


def test_label_missing_from_vocabulary_decodes_to_midpoint(monkeypatch):
    parameter = PARAMETERS["sleeve.length"]
    intervals = (*parameter.spec.intervals[:-1], LabeledInterval("to the knuckles", 0.85, 1.15))
    monkeypatch.setitem(
        PARAMETERS,
        parameter.name,
        replace(parameter, spec=replace(parameter.spec, intervals=intervals)),
    )
    assert decode({parameter.name: "to the knuckles"}, "top").sleeve.length == 1


def test_midpoints_keep_default_of_masked_answer():
    template = {"sleeve.length": "At the wrist", "shirt.length": "not visible"}
    assert midpoints(template, "top") == edited(ordinary("top"), {"sleeve.length": 1})


def test_decoding_does_not_import_torch():
    code = "from garment_core.questionnaire import decode; import sys; decode({}, 'top')"
    subprocess.run([sys.executable, "-c", f"{code}; sys.exit('torch' in sys.modules)"], check=True)


def test_weights_file_is_under_ten_megabytes():
    assert DECODER_WEIGHTS_PATH.stat().st_size < 10**7
