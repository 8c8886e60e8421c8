"""Writes and reads pattern files: GarmentCode's `specification.json`, with additional keys.

GarmentCode's own keys keep their shapes, and it ignores the additional ones.
"""

from math import asin, pi
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, NonNegativeInt, ValidationError
from scipy.spatial.transform import Rotation

from garment_core.formats.garmentcode_names import PanelClassification, parse_panel_name
from garment_core.formats.unknown_keys import describe_validation_error, list_key_paths
from garment_core.geometry.edge import Edge
from garment_core.panel import MAX_PLY, Panel
from garment_core.pattern import Notion, Pattern, Stitch
from garment_core.roles import SKIRT_ROLES, BodySide, EdgeRole, Face, PanelRole
from schemas.base import InputError
from schemas.body import Vector
from schemas.design.fabric import Fabric

PROPERTIES = {
    "curvature_coords": "relative",
    "normalize_panel_translation": False,
    "normalized_edge_loops": True,
    "units_in_meter": 100,
}
COORDINATE_DECIMALS = 5
ARM_ROLES = (PanelRole.SLEEVE, PanelRole.SLEEVE_CUFF, PanelRole.SLEEVE_FRILL)
Point = tuple[float, float]


def to_specification(pattern: Pattern) -> dict[str, Any]:
    """Return the JSON content of the pattern file for `pattern`, in centimetres."""
    panels = {name: _serialize_panel(panel) for name, panel in pattern.panels.items()}
    return {
        "pattern": {
            "panels": panels,
            "stitches": [_serialize_stitch(stitch) for stitch in pattern.stitches],
            "panel_order": list(panels),
            "fabric": pattern.fabric.model_dump(),
            "notions": [notion._asdict() for notion in pattern.notions],
        },
        "parameters": {},
        "parameter_order": [],
        "properties": PROPERTIES,
    }


def _serialize_panel(panel: Panel) -> dict[str, Any]:
    edge_count = len(panel.edges)
    entry = {
        "translation": list(panel.translation),
        "rotation": list(panel.rotation),
        "vertices": [_to_coordinates(edge.start) for edge in panel.edges],
        "edges": [
            _serialize_edge(edge, index, (index + 1) % edge_count)
            for index, edge in enumerate(panel.edges)
        ],
        "label": panel.label,
    }
    folds = [
        [_to_coordinates(fold.start), _to_coordinates(fold.end), fold.name] for fold in panel.folds
    ]
    return entry | _omit_empty_entries(
        role=panel.role.value,
        body_side=panel.body_side and panel.body_side.value,
        face=panel.face and panel.face.value,
        tier_index=panel.tier_index,
        ply=panel.ply,
        lies_on=panel.lies_on,
        held=panel.held,
        folds=folds,
    )


def _serialize_edge(edge: Edge, start_index: int, end_index: int) -> dict[str, Any]:
    """Return the entry for `edge`, whose ends are the vertices at the two indices."""
    entry: dict[str, Any] = {"endpoints": [start_index, end_index]}
    if edge.sweep:
        radius = abs(edge.start - edge.arc_center)
        flags = [int(abs(edge.sweep) > pi), int(edge.sweep > 0)]  # large arc, anticlockwise
        entry["curvature"] = {"type": "circle", "params": [radius, *flags]}
    elif edge.controls:
        chord = edge.end - edge.start
        controls = [_to_coordinates((point - edge.start) / chord) for point in edge.controls]
        entry["curvature"] = {
            "type": "cubic" if len(controls) == 2 else "quadratic",
            "params": controls,
        }
    return entry | _omit_empty_entries(label=edge.label, role=edge.role and edge.role.value)


def _serialize_stitch(stitch: Stitch) -> list[object]:
    entry: list[object] = [
        {"panel": panel_name, "edge": edge_index} | _omit_empty_entries(gathered=stitch.gathered)
        for panel_name, edge_index in (stitch.a, stitch.b)
    ]
    if stitch.same_direction:
        entry.append("right_wrong")
    return entry


def _omit_empty_entries(**entries: object) -> dict[str, object]:
    return {key: value for key, value in entries.items() if value}


def _to_coordinates(point: complex) -> list[float]:
    return [round(point.real, COORDINATE_DECIMALS), round(point.imag, COORDINATE_DECIMALS)]


class _Entry(BaseModel):
    """The base of the models that validate a pattern file. Their field names are its keys."""

    model_config = ConfigDict(allow_inf_nan=False, extra="forbid")


class _Bezier(_Entry):
    type: Literal["quadratic", "cubic"]
    params: list[Point] = Field(min_length=1, max_length=2)


class _Arc(_Entry):
    type: Literal["circle"]
    params: Vector  # the radius, and flags for a large arc and for anticlockwise


class _Edge(_Entry):
    endpoints: tuple[NonNegativeInt, NonNegativeInt]
    curvature: _Bezier | _Arc | Point | None = None  # A bare point controls a quadratic curve.
    label: str = ""
    role: EdgeRole | None = None


class _Panel(_Entry):
    vertices: list[Point]
    edges: list[_Edge] = Field(min_length=2)
    translation: Vector
    rotation: Vector
    label: str = ""
    role: PanelRole | None = None
    body_side: BodySide | None = None
    face: Face | None = None
    tier_index: NonNegativeInt = 0
    ply: int = Field(0, ge=0, le=MAX_PLY)
    lies_on: str = ""
    held: Point | None = None
    folds: list[tuple[Point, Point, Literal["ridge", "valley"]]] = []


class _StitchSide(_Entry):
    panel: str
    edge: NonNegativeInt
    gathered: bool = False


def _pad_stitch(stitch: Any) -> Any:
    """Return `stitch` with its optional third item, so that one type validates both forms."""
    return [*stitch, None] if isinstance(stitch, list | tuple) and len(stitch) == 2 else stitch


_Stitch = Annotated[
    tuple[_StitchSide, _StitchSide, Literal["right_wrong"] | None], BeforeValidator(_pad_stitch)
]


class _Pattern(_Entry):
    panels: dict[str, _Panel] = Field(min_length=1)
    stitches: list[_Stitch]
    fabric: Fabric = Fabric()
    notions: tuple[Notion, ...] = ()
    panel_order: list[str] | None = None  # It orders a network's inputs, and changes no geometry.


class _Properties(_Entry):
    units_in_meter: float = Field(100, ge=0.01, le=1e6)
    curvature_coords: Literal["relative", "absolute"] = "relative"
    normalize_panel_translation: bool = False
    # These two record what was done to the file. Neither changes where a panel lies in space.
    normalized_edge_loops: bool = True
    original_units_in_meter: float | None = None

    @property
    def cm_per_unit(self) -> float:
        return 100 / self.units_in_meter


class _Specification(_Entry):
    pattern: _Pattern
    properties: _Properties = _Properties()
    # A template's parameters are saved with the panels that their values have already given.
    parameters: Any = None
    parameter_order: Any = None
    constraints: Any = None


def from_specification(data: dict[str, Any]) -> Pattern:
    """Return the pattern in the JSON content `data`, in centimetres.

    Raise an `InputError` for an invalid value, a key that would be ignored, or a reference to a
    panel or an edge that does not exist.
    """
    try:
        specification = _Specification.model_validate(data)
    except ValidationError as error:
        known_paths = list(list_key_paths(_Specification))
        raise InputError(describe_validation_error(error, known_paths)) from None
    entry, properties = specification.pattern, specification.properties
    scale = properties.cm_per_unit
    panels = {name: _read_panel(name, panel, properties) for name, panel in entry.panels.items()}
    stitches = tuple(
        Stitch(
            (a.panel, a.edge), (b.panel, b.edge), flag == "right_wrong", a.gathered or b.gathered
        )
        for a, b, flag in entry.stitches
    )
    notions = tuple(
        notion._replace(length=scale * notion.length, down_to=scale * notion.down_to)
        for notion in entry.notions
    )
    pattern = Pattern(panels, stitches, entry.fabric, notions=notions)
    _validate_references(pattern)
    return pattern


def _validate_references(pattern: Pattern) -> None:
    """Raise an `InputError` if a stitch, a notion or `lies_on` names something that is missing."""
    panels = pattern.panels
    edge_refs = [ref for stitch in pattern.stitches for ref in (stitch.a, stitch.b)]
    edge_refs += [ref for notion in pattern.notions for ref in notion.places]
    for name, index in edge_refs:
        if name not in panels or not 0 <= index < len(panels[name].edges):
            raise InputError(f"Edge {index} of panel {name!r} is to be sewn, but does not exist.")
    for name, panel in panels.items():
        if (panel.lies_on or panel.held) and panel.lies_on not in panels.keys() - {name}:
            raise InputError(f"Panel {name!r} lies on {panel.lies_on!r}, which is no other panel.")


def _read_panel(name: str, entry: _Panel, properties: _Properties) -> Panel:
    scale = properties.cm_per_unit
    classification = _read_classification(name, entry)
    folds = tuple(
        Edge(scale * complex(*start), scale * complex(*end), direction)
        for start, end, direction in entry.folds
    )
    return Panel(
        name,
        _read_edges(name, entry, properties),
        _read_translation(entry, properties),
        entry.rotation,
        _read_label(entry, classification.role),
        ply=entry.ply,
        lies_on=entry.lies_on,
        held=(scale * entry.held[0], scale * entry.held[1]) if entry.held else None,
        folds=folds,
        role=classification.role,
        body_side=classification.body_side,
        face=classification.face,
        tier_index=classification.tier_index,
    )


def _read_classification(name: str, entry: _Panel) -> PanelClassification:
    """Return the panel's classification. Only if it has no role does `name` supply missing keys."""
    if entry.role is not None:
        return PanelClassification(entry.role, entry.body_side, entry.face, entry.tier_index)
    explicit_values = entry.model_dump(
        include={"body_side", "face", "tier_index"}, exclude_unset=True
    )
    return parse_panel_name(name)._replace(**explicit_values)


def _read_translation(entry: _Panel, properties: _Properties) -> Vector:
    """Return the translation in centimetres. A normalized panel rotates about its mean vertex."""
    translation = np.array(entry.translation)
    if properties.normalize_panel_translation:
        center = np.append(np.mean(entry.vertices, axis=0), 0)
        rotation = Rotation.from_euler("xyz", entry.rotation, degrees=True)
        translation += center - rotation.apply(center)
    x, y, z = (properties.cm_per_unit * translation).tolist()
    return x, y, z


def _read_label(entry: _Panel, role: PanelRole) -> str:
    """Return the body part that the panel goes round. Some files label no panel."""
    if role in SKIRT_ROLES:
        return "body"  # GarmentCode says "leg", but a skirt must not be centred on one.
    return entry.label or ("arm" if role in ARM_ROLES else "body")


def _read_edges(name: str, entry: _Panel, properties: _Properties) -> tuple[Edge, ...]:
    """Return the edges of the panel `name` in centimetres, each named by its index."""
    scale = properties.cm_per_unit
    edges = []
    for index, edge in enumerate(entry.edges):
        if max(edge.endpoints) >= len(entry.vertices):
            raise InputError(
                f"Edge {index} of panel {name!r} ends at a vertex that does not exist."
            )
        start, end = (scale * complex(*entry.vertices[vertex]) for vertex in edge.endpoints)
        if start == end:
            raise InputError(f"Edge {index} of panel {name!r} has no length.")
        sweep = 0.0
        controls = ()
        if isinstance(edge.curvature, _Arc):
            sweep = _read_sweep(edge.curvature, abs(end - start), scale)
        elif edge.curvature:
            controls = _read_controls(edge.curvature, start, end, properties)
        edges.append(Edge(start, end, str(index), controls, sweep, edge.label, edge.role))
    return tuple(edges)


def _read_sweep(arc: _Arc, chord_length: float, scale: float) -> float:
    """Return the signed angle of `arc` in radians. Too small a radius gives a semicircle."""
    radius, is_large, is_anticlockwise = arc.params
    sweep = 2 * asin(min(1.0, chord_length / max(2 * scale * radius, 1e-9)))
    if is_large:
        sweep = 2 * pi - sweep
    return sweep if is_anticlockwise else -sweep


def _read_controls(
    curvature: _Bezier | Point, start: complex, end: complex, properties: _Properties
) -> tuple[complex, ...]:
    """Return the control points of the curve from `start` to `end`, in the panel's coordinates."""
    points = curvature.params if isinstance(curvature, _Bezier) else [curvature]
    if properties.curvature_coords == "absolute":
        return tuple(properties.cm_per_unit * complex(*point) for point in points)
    return tuple(start + complex(*point) * (end - start) for point in points)
