"""Draft seeded random designs on random bodies, and count those that cannot be cut and sewn.

python -m benchmarks.designs [--count 10000] [--seed 0]
"""

import time
from collections import Counter

import numpy as np
import typer
from tqdm import trange

from garment_core.brief import Room
from garment_core.drafting import draft
from garment_core.random_designs import sample_design
from garment_core.soundness import faults
from schemas.body import Measurements
from sim_core.body.tape import fit_figure_to_measurements
from sim_core.mesh.triangulation import triangulate_pattern

BODY_COUNT = 60
EXTREME_BODY_COUNT = 4  # every combination of shortest or tallest with slimmest or heaviest
MESH_SPACING_M = 0.05
# Designs take these allowances for inner layers in turn. The length is coprime to `BODY_COUNT`.
ROOM_CYCLE = (
    Room(0, 0),
    Room(0, 0),
    Room(0.5, 1),
    Room(3, 3.5),
    Room(0, 0),
    Room(0, 0),
    Room(0.5, 1),
)


def sample_body_measurements(rng: np.random.Generator, count: int) -> list[Measurements]:
    """Return bodies of 145 to 205 cm, with waists of a third to three quarters of the height.

    The first four are the extremes of both ranges.
    """
    bodies = []
    for index in range(count):
        if index < EXTREME_BODY_COUNT:
            height_fraction, girth_fraction = divmod(index, 2)
        else:
            height_fraction, girth_fraction = rng.random(2)
        height = 145 + 60 * height_fraction
        waist = height * (0.33 + 0.42 * girth_fraction)
        bust = waist + height * rng.uniform(0.03, 0.17)
        hips = waist + height * rng.uniform(0.04, 0.2)
        sizes = {"height": height, "bust": bust, "waist": waist, "hips": hips}
        figure = fit_figure_to_measurements({name: float(size) for name, size in sizes.items()})
        assert figure.measurements
        bodies.append(figure.measurements)
    return bodies


def main(count: int = 10_000, seed: int = 0) -> None:
    bodies = sample_body_measurements(np.random.default_rng(seed), BODY_COUNT)
    durations_ms = []
    unsound_count = 0
    limit_counts = Counter[str]()
    for index in trange(count, disable=None):
        design = sample_design(np.random.default_rng([seed, index]))
        room = ROOM_CYCLE[index % len(ROOM_CYCLE)]
        start_time = time.perf_counter()
        pattern = draft(design, bodies[index % len(bodies)], room)
        durations_ms.append(1000 * (time.perf_counter() - start_time))
        limit_counts.update({limit.parameter for limit in pattern.limits})
        if violations := faults(pattern):
            unsound_count += 1
            print(index, *violations)
        else:
            triangulate_pattern(pattern, MESH_SPACING_M)  # It raises if it cannot mesh a panel.

    print(f"{count - unsound_count} of {count} patterns are sound.")
    median_ms, slow_ms = np.percentile(durations_ms, (50, 95))
    print(f"A draft takes {median_ms:.1f} ms, and {slow_ms:.1f} ms at the 95th percentile.")
    print(
        "Limited most often:",
        *(f"{name} {times / count:.0%}" for name, times in limit_counts.most_common(6)),
    )


if __name__ == "__main__":
    typer.run(main)
