"""Compare our drafts of GarmentCode's designs with its own, and draft the designs that it fails on.

python -m benchmarks.fidelity GARMENTCODE_DIRECTORY
"""

import argparse
from pathlib import Path

import numpy as np
import shapely

from garment_core.drafting import draft
from garment_core.files import read_design
from garment_core.formats.measurement_files import read_measurements
from garment_core.geometry.outline import to_line_string
from garment_core.panel import Panel
from garment_core.pattern import Pattern
from garment_core.soundness import faults
from schemas.base import InputError
from schemas.body import Measurements
from schemas.outfit import Outfit

AREA_TOLERANCE = 0.03  # as a fraction of the reference panel's area
OUTLINE_TOLERANCE_CM = 1.0
QUARTER_TURNS = (1, 1j, -1, -1j)


def compute_outline_distance_cm(panel: Panel, reference: Panel) -> float:
    """Return the Hausdorff distance of the centered outlines, at the best of 8 orientations."""
    outline = _center_outline(panel)
    reference_ring = _to_closed_line(_center_outline(reference))
    return min(
        float(shapely.hausdorff_distance(_to_closed_line(rotation * points), reference_ring))
        for points in (outline, outline.conj())
        for rotation in QUARTER_TURNS
    )


def _center_outline(panel: Panel) -> np.ndarray:
    points = panel.outline[::2]
    centroid = shapely.Polygon(to_line_string(points)).centroid
    return points - complex(centroid.x, centroid.y)


def _to_closed_line(points: np.ndarray) -> shapely.LineString:
    return to_line_string(np.r_[points, points[:1]])


def draft_reference_design(case_directory: Path) -> Pattern:
    """Draft the design in `case_directory` for the body that is stored with it."""
    outfit = read_design(case_directory / "design.yaml")
    assert isinstance(outfit, Outfit)
    measurements = Measurements(**read_measurements(case_directory / "body.yaml"))
    return draft(outfit.garments[0].design, measurements)


def count_matching_panels(case_name: str, pattern: Pattern, reference: Pattern) -> int:
    """Return how many panels of the same name are within tolerance, and print the others."""
    matching_count = 0
    for name in sorted(pattern.panels.keys() & reference.panels.keys()):
        panel = pattern.panels[name]
        reference_panel = reference.panels[name]
        area_error = abs(panel.signed_area / reference_panel.signed_area) - 1
        distance_cm = compute_outline_distance_cm(panel, reference_panel)
        if abs(area_error) <= AREA_TOLERANCE and distance_cm <= OUTLINE_TOLERANCE_CM:
            matching_count += 1
        else:
            print(
                f"{case_name} {name}: area {area_error:+.1%}, outline {distance_cm:.2f} cm",
                *(limit.parameter for limit in pattern.limits),
            )
    return matching_count


def compare_designs(case_directories: list[Path]) -> None:
    same_panel_set_count = 0
    matching_panel_count = 0
    panel_count = 0
    for directory in case_directories:
        reference = read_design(directory / "specification.json")
        assert isinstance(reference, Pattern)
        panel_count += len(reference.panels)
        try:
            pattern = draft_reference_design(directory)
        except InputError as error:
            print(directory.name, error)
            continue
        if unmatched_names := pattern.panels.keys() ^ reference.panels.keys():
            print(directory.name, "panels differ:", *sorted(unmatched_names))
        else:
            same_panel_set_count += 1
        matching_panel_count += count_matching_panels(directory.name, pattern, reference)
    print(f"The same panels in {same_panel_set_count} of {len(case_directories)} designs.")
    print(
        f"{matching_panel_count} of {panel_count} panels ({matching_panel_count / panel_count:.1%})"
        f" are within {AREA_TOLERANCE:.0%} in area, {OUTLINE_TOLERANCE_CM:g} cm in outline."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    root = parser.parse_args().directory
    compare_designs(sorted(path.parent for path in root.glob("designs/*/design.yaml")))
    failing_cases = sorted(path.parent for path in root.glob("failing/*/design.yaml"))
    sound_count = sum(not faults(draft_reference_design(directory)) for directory in failing_cases)
    print(
        f"{sound_count} of {len(failing_cases)} designs that break GarmentCode "
        "give a sound pattern."
    )


if __name__ == "__main__":
    main()
