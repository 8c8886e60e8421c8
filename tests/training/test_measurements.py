import csv
import json

import numpy as np
import pytest

from garment_core.plausibility import load_plausibility_model
from schemas.base import InputError
from training import measurements

COLUMN_MEANS = {
    "stature": 160, "cervicaleheight": 137, "neckcircumferencebase": 38, "biacromialbreadth": 37,
    "acromialheight": 131, "axillaheight": 121, "sleeveoutseam": 54, "wristcircumference": 15,
    "chestcircumference": 90, "chestheight": 115, "waistcircumference": 80, "tenthribheight": 102,
    "buttockcircumference": 100, "buttockheight": 81, "thighcircumference": 60,
}  # fmt: skip


def test_fit_recovers_the_survey_means(tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    with (tmp_path / "ansur2.csv").open("w", newline="") as file:
        rows = rng.normal(list(COLUMN_MEANS.values()), 0.5, (50, len(COLUMN_MEANS)))
        csv.writer(file).writerows([COLUMN_MEANS, *rows])
    monkeypatch.setattr(measurements, "MESH_SAMPLE_COUNT", 20)
    measurements.fit_model(tmp_path, tmp_path / "model.json")
    model = json.loads((tmp_path / "model.json").read_text())
    means = dict(zip(model["names"], np.exp(model["means"][0]), strict=True))
    assert model["names"] == load_plausibility_model().names
    assert means["height"] == pytest.approx(160, rel=0.01)
    assert means["bust"] == pytest.approx(90, rel=0.01)
    assert means["head_l"] == pytest.approx(23, rel=0.01)
    assert means["back_width"] == pytest.approx(43, abs=3)
    assert np.linalg.eigvalsh(model["covariance"]).min() > 0


def test_missing_survey_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"ansur2\.csv"):
        measurements.fit_model(tmp_path, tmp_path / "model.json")
