"""False refusals, and detection of wrong units, by the checks on body measurements.

Run `python -m benchmarks.measurements DATA_DIRECTORY`, the directory that holds `ansur2.csv`.
"""

from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np
import typer

from garment_core.measurement_checks import MeasurementEntry, check_measurements
from schemas.base import InputError
from schemas.body import ANGLE_NAMES
from schemas.units import CM_PER_INCH
from sim_core.body.tape import measurements
from training.dataset import body_sampler
from training.measurements import HOLDOUT_INTERVAL, read_survey

Values = dict[str, float]
MESH_COUNT = 500
BASIC_NAMES = ("height", "bust", "waist", "hips")
# Which other measurements are given with the one under test.
CONTEXTS: dict[str, Callable[[str], bool]] = {
    "all others": lambda _: True,
    "height, bust, waist, hips": lambda name: name in BASIC_NAMES,
    "height": lambda name: name == "height",
    "nothing": lambda _: False,
}
UNIT_FACTORS = {"inches": 1 / CM_PER_INCH, "millimetres": 10.0}


def get_refusal(values: Values) -> str:
    """Return the refusal of `values` as numbers without units, or "" if they are accepted."""
    try:
        check_measurements(
            {name: MeasurementEntry(value, False) for name, value in values.items()}, "file"
        )
    except InputError as error:
        return str(error)
    return ""


def print_rates(bodies: list[Values], rng: np.random.Generator) -> None:
    """For each context, test one random length of each body: as it is, and in each wrong unit."""
    lengths = [name for name in bodies[0] if name != "height" and name not in ANGLE_NAMES]
    for context, is_given in CONTEXTS.items():
        counts: Counter[str] = Counter()
        for body in bodies:
            name = str(rng.choice(lengths))
            values = {key: value for key, value in body.items() if is_given(key) or key == name}
            counts["false refusals"] += bool(get_refusal(values))
            for unit, factor in UNIT_FACTORS.items():
                refusal = get_refusal(values | {name: factor * values[name]})
                is_attributed = refusal.startswith(f"file: {name} of")
                counts[f"{unit} refused"] += bool(refusal)
                counts[f"{unit} with key and unit"] += is_attributed and f"in {unit}," in refusal
        rates = "; ".join(f"{label} {count / len(bodies):.1%}" for label, count in counts.items())
        print(f"  With {context}: {rates}")


def main(data_directory: Path) -> None:
    rng = np.random.default_rng(1)
    holdout = read_survey(data_directory)[::HOLDOUT_INTERVAL]
    print(f"{len(holdout)} held-out people")
    print_rates(holdout, rng)
    figures = (body_sampler.sample_person(rng).figure for _ in range(MESH_COUNT))
    print(f"{MESH_COUNT} meshes")
    print_rates([measurements(figure).model_dump() for figure in figures], rng)


if __name__ == "__main__":
    typer.run(main)
