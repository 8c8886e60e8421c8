"""Run a cantilever test and a hanging test on simulated cloth, and measure the strain in garments.

python -m benchmarks.swatches
"""

from collections.abc import Collection
from math import atan2, cos, tan

import numpy as np

from garment_core.constructions import ordinary
from garment_core.drafting import draft
from garment_core.notions import PINNED_WAIST_LABEL
from garment_core.panel import Panel, Part, Pen, Seam
from garment_core.pattern import Pattern, assemble_pattern
from schemas.body import Figure, Vector
from schemas.design.ask import Kind
from schemas.design.fabric import Fabric
from sim_core.draping.initial_placement import transform_to_world
from sim_core.draping.pins import create_solver
from sim_core.draping.schedules import QUALITY_SETTINGS
from sim_core.draping.validation import compute_edge_strains
from sim_core.mannequin import mannequin
from sim_core.mesh.triangulation import triangulate_pattern
from sim_core.solver.constraints import GRAIN_STRETCH_RATIO, GRAVITY, REFERENCE_TENSION
from sim_core.solver.solver import Drape, Phase
from sim_core.wearing import drape_patterns

STRIP_WIDTH_CM = 20.0
STRIP_TRANSLATION_CM = (0, 150, 100)  # clear of the body
HORIZONTAL_ROTATION = (-90, 0, 0)
VERTICAL_ROTATION = (0, 0, 0)
OVERHANG_CM_PER_BENDING_M = 200  # The strip overhangs by two bending lengths.
CLAMP_CM_PER_SPACING_M = 87  # The clamp is one row of equilateral triangles.
HANGING_LENGTH_CM = 100
# These let the strip come to rest, and are set by inspection.
SETTLING_DAMPING = 25
CANTILEVER_SECONDS = 1.5
HANGING_SECONDS = 0.6

PRESETS = ("silk", "jersey", "knit", "denim", "leather", "padded")
WOVEN_STYLES: dict[Kind, str] = {
    "top": "shirt",
    "jacket": "blazer",
    "skirt": "",
    "trousers": "jeans",
}
STRAIN_TOLERANCE = 0.05


def measure_bending_length(fabric: Fabric, spacing: float) -> float:
    """Return the bending length in metres of a horizontal cantilever, by Peirce's formula.

    `spacing` is that of the mesh, in metres.
    """
    overhang_cm = OVERHANG_CM_PER_BENDING_M * fabric.bending_length
    clamp_cm = CLAMP_CM_PER_SPACING_M * spacing
    clamp = _build_strip("clamp", 0, clamp_cm, HORIZONTAL_ROTATION, pinned_edges=("top", "hem"))
    strip = _build_strip("strip", -clamp_cm, overhang_cm, HORIZONTAL_ROTATION, pinned_edges=())
    seam = Seam(clamp["hem"], strip["top"].to_reversed())
    assembled = assemble_pattern(Part([clamp, strip], [seam]))
    pattern = Pattern(assembled.panels, assembled.stitches, fabric)
    root, tip = _simulate_strip(pattern, spacing, CANTILEVER_SECONDS)
    _, vertical_extent, horizontal_extent = np.abs(tip - root)
    angle = atan2(vertical_extent, horizontal_extent)
    return overhang_cm / 100 * (cos(angle / 2) / (8 * tan(angle))) ** (1 / 3)


def measure_hanging_strain(fabric: Fabric, spacing: float) -> float:
    """Return the strain along the grain of one metre of `fabric` under its own weight."""
    strip = _build_strip("strip", 0, HANGING_LENGTH_CM, VERTICAL_ROTATION, pinned_edges=("top",))
    top, hem = _simulate_strip(Pattern({"strip": strip}, (), fabric), spacing, HANGING_SECONDS)
    return float(top[1] - hem[1]) / (HANGING_LENGTH_CM / 100) - 1


def compute_expected_hanging_strain(fabric: Fabric) -> float:
    """Return the analytic value of `measure_hanging_strain`, for linear elasticity."""
    mean_tension = fabric.weight / 1000 * GRAVITY / 2  # newtons a metre
    return mean_tension * GRAIN_STRETCH_RATIO * fabric.stretch / REFERENCE_TENSION


def _build_strip(
    name: str, top_cm: float, length_cm: float, rotation: Vector, pinned_edges: Collection[str]
) -> Panel:
    """Return a rectangle. The solver keeps the height of `pinned_edges`, as it does a waist's."""
    labels = dict.fromkeys(pinned_edges, PINNED_WAIST_LABEL)
    pen = Pen(1j * top_cm)
    pen.to(pen.at + STRIP_WIDTH_CM, "top", label=labels.get("top", ""))
    pen.to(pen.at - 1j * length_cm, "left")
    pen.to(pen.at - STRIP_WIDTH_CM, "hem", label=labels.get("hem", ""))
    return Panel(name, pen.close("right"), STRIP_TRANSLATION_CM, rotation)


def _simulate_strip(
    pattern: Pattern, spacing: float, seconds: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the settled centres (3,) of the top and the hem of the panel "strip", in metres."""
    cloth = triangulate_pattern(pattern, spacing)
    points = [
        transform_to_world(pattern.panels[name], cloth.flat_points_cm[panel_slice])
        for name, panel_slice in cloth.panel_slices.items()
    ]
    drape = Drape(cloth, cloth.average_at_vertices(np.concatenate(points)))
    solver = create_solver([drape], mannequin(Figure()).rest_collider)
    solver.run_for_duration(Phase(damping=SETTLING_DAMPING), seconds)
    settings = min(QUALITY_SETTINGS.values(), key=lambda level: abs(level.spacing_m - spacing))
    for stage in settings.tightening:
        stage.run_on(solver)

    def compute_edge_center(edge_name: str) -> np.ndarray:
        edge_index = pattern.panels["strip"][edge_name].directed_edges[0].edge_index
        vertex_indices = cloth.point_to_vertex[cloth.edge_points["strip", edge_index]]
        return solver.garment_vertices[0][vertex_indices].mean(0)

    return compute_edge_center("top"), compute_edge_center("hem")


def print_swatch_results(preset: str) -> None:
    """Print the expected results for a fabric, and those measured at each mesh spacing."""
    fabric = Fabric.model_validate({"preset": preset})
    spacings = [settings.spacing_m for settings in QUALITY_SETTINGS.values()]
    lengths = [f"{100 * measure_bending_length(fabric, spacing):.1f}" for spacing in spacings]
    strains = [f"{measure_hanging_strain(fabric, spacing):.1%}" for spacing in spacings]
    print(
        f"{preset}: bending length {100 * fabric.bending_length:.1f} cm, "
        f"measured {' '.join(lengths)}; "
        f"growth {compute_expected_hanging_strain(fabric):.1%}, measured {' '.join(strains)}"
    )


def print_garment_strain(kind: Kind, style: str) -> None:
    pattern = draft(ordinary(kind, style), mannequin(Figure()).measurements)
    drape = drape_patterns({kind: pattern}, Figure(), None, "final").rest[kind]
    _, _, strains = compute_edge_strains(drape)
    fraction = np.mean(np.abs(strains) < STRAIN_TOLERANCE)
    print(f"{kind}: {fraction:.1%} of edges are within {STRAIN_TOLERANCE:.0%}")


def main() -> None:
    for preset in PRESETS:
        print_swatch_results(preset)
    for kind, style in WOVEN_STYLES.items():
        print_garment_strain(kind, style)


if __name__ == "__main__":
    main()
