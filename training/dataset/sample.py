"""One sample: an outfit on a person, draped and rendered. Its seed and index determine it."""

import io
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image

from garment_core.formats.garmentcode_specification import to_specification
from garment_core.questionnaire import template_of
from schemas.metrics import Quality
from schemas.outfit import Outfit
from schemas.perception import KEYPOINTS
from sim_core.body.model import Body
from sim_core.camera import View, facing
from sim_core.mannequin import mannequin
from sim_core.render import picture, render_label_map
from sim_core.rendering.texture_baking import GarmentMaterial, bake_material
from sim_core.wearing import DrapedOutfit, surfaces, wear
from training.dataset.body_sampler import Person, sample_person, sample_pose
from training.dataset.fabric_sampler import sample_garment_appearance
from training.dataset.outfit_sampler import LAYER_COUNT_WEIGHTS, choose_weighted, sample_outfit
from vision_core.texture.generators import GarmentAppearance

type Row = dict[str, Any]

# A mask's labels are 0 for the backdrop, then skin, hair and shoes, and then the garments.
PERSON_LABEL_COUNT = 3


@dataclass(frozen=True)
class SampleConfig:
    """The acceptance and the rendering of a sample. The values were set by inspection."""

    # A few bodies in a few poses can wear almost nothing, so the person is sampled again.
    attempts_per_person: int = 4
    max_posed_intersections_per_vertex: float = 0.01
    image_shape: tuple[int, int] = (640, 400)  # rows, columns
    yaw_deviation_degrees: float = 18.0  # of the camera, about the front
    jpeg_quality: int = 92


SAMPLE_CONFIG = SampleConfig()


@dataclass(frozen=True)
class _DressedPerson:
    person: Person
    outfit: Outfit
    styles: dict[str, str]  # by garment name
    draped: DrapedOutfit


def generate_sample(seed: int, quality: Quality, index: int) -> Row:
    """Return the row with the id `index`, in the format of `shards.FEATURES`.

    An invalid outfit is rejected, and another with the same number of layers is sampled.
    """
    rng = np.random.default_rng([seed, index])
    layer_count = choose_weighted(LAYER_COUNT_WEIGHTS, rng)
    person = sample_person(rng)
    rejection_reasons: list[str] = []
    while True:
        attempt = len(rejection_reasons) + 1
        if attempt % SAMPLE_CONFIG.attempts_per_person == 0:
            person = sample_person(rng)
        garments, relations, styles = sample_outfit(layer_count, person.is_masculine, rng)
        outfit = Outfit(
            garments=tuple(garments),
            relations=tuple(relations),
            body=person.figure,
            pose=sample_pose(person, rng),
        )
        draped = wear(outfit, quality)
        reason = _find_rejection_reason(draped)
        if reason is None:
            break
        rejection_reasons.append(reason)
    row = {"id": index, "layers": layer_count, "dropped": rejection_reasons}
    return row | _build_row(_DressedPerson(person, outfit, styles, draped), rng)


def _find_rejection_reason(draped: DrapedOutfit) -> str | None:
    """Return the most severe defect of any garment, or None if the outfit is valid."""
    reports = list(draped.reports.values())
    vertex_count = sum(len(drape.vertices) for drape in draped.posed.values())
    posed_intersections = sum(report.crossings_in_pose for report in reports)
    max_posed_intersections = SAMPLE_CONFIG.max_posed_intersections_per_vertex * vertex_count
    defects = {
        "fell off": any(report.fallen for report in reports),
        "far from its flat area": not all(report.has_valid_area for report in reports),
        "in the body": any(
            report.edges_through_body or not report.is_wearable for report in reports
        ),
        "through itself": any(report.edges_through_self for report in reports),
        "through another garment": any(report.edges_through_others for report in reports),
        "not at rest": not all(report.at_rest for report in reports),
        "tangled in its pose": posed_intersections > max_posed_intersections,
    }
    return next((reason for reason, is_present in defects.items() if is_present), None)


def _build_row(dressed: _DressedPerson, rng: np.random.Generator) -> Row:
    """Sample the prints and the camera, render the views, and return the row's other columns."""
    person = dressed.person
    outfit = dressed.outfit
    draped = dressed.draped
    wearer = mannequin(outfit.body, outfit.pose)
    materials = {}
    garment_rows = []
    for name, drape in draped.rest.items():
        print_kind, appearance = sample_garment_appearance(outfit[name], rng)
        outfit = outfit.replace_garment(name, color=appearance.color, texture=appearance.texture)
        materials[name] = bake_material(
            drape.cloth.pattern, appearance.color, appearance.texture, appearance.images
        )
        garment_rows.append(_build_garment_row(dressed, name, print_kind, appearance))

    garment_vertices = [drape.vertices for drape in draped.posed.values()]
    points = np.concatenate([wearer.posed.vertices, *garment_vertices])
    yaw_degrees = float(rng.normal(0, SAMPLE_CONFIG.yaw_deviation_degrees))
    front_view = facing(points, yaw_degrees, SAMPLE_CONFIG.image_shape)
    back_view = facing(points, yaw_degrees + 180, SAMPLE_CONFIG.image_shape)
    top_layer = max(garment.layer for garment in outfit.garments)
    views = [("front", front_view, top_layer), ("back", back_view, top_layer)]
    views += [("peeled", front_view, layer) for layer in reversed(range(top_layer))]
    view_rows = [
        {"name": name, "outermost_layer": layer}
        | _render_view(dressed, wearer.posed, materials, view, layer)
        for name, view, layer in views
    ]
    return {
        "build": person.build,
        "height": person.figure.height,
        "pose": person.pose_name,
        "skin_tone": person.skin_tone,
        "tucked": any(relation.how == "tucked_into" for relation in outfit.relations),
        "names": list(draped.rest),
        "program": outfit.model_copy(update={"camera": front_view.camera}).model_dump_json(),
        "measurements": wearer.measurements.model_dump(),
        "body_vertices": wearer.rest.vertices.astype(np.float32),
        "body_posed_vertices": wearer.posed.vertices.astype(np.float32),
        "garments": garment_rows,
        "views": view_rows,
    }


def _build_garment_row(
    dressed: _DressedPerson, name: str, print_kind: str, appearance: GarmentAppearance
) -> Row:
    garment = dressed.outfit[name]
    drape = dressed.draped.rest[name]
    images = list(appearance.images.values())
    return {
        "name": name,
        "kind": garment.kind,
        "style": dressed.styles[name],
        "layer": garment.layer,
        "fabric": garment.design.fabric.preset,
        "print": print_kind,
        "template": json.dumps(template_of(garment.design)),
        "pattern": json.dumps(to_specification(drape.cloth.pattern)),
        "texture": _encode_image(images[0], "PNG") if images else None,
        "vertices": drape.vertices.astype(np.float32),
        "posed_vertices": dressed.draped.posed[name].vertices.astype(np.float32),
        "faces": drape.cloth.faces.astype(np.int32),
        "crossings_in_pose": dressed.draped.reports[name].crossings_in_pose,
    }


def _render_view(
    dressed: _DressedPerson,
    body: Body,
    materials: Mapping[str, GarmentMaterial],
    view: View,
    outermost_layer: int,
) -> Row:
    """Return the image, mask, keypoints and camera of the garments up to `outermost_layer`."""
    drapes = {}
    surface_labels = list(range(1, PERSON_LABEL_COUNT + 1))
    for label, (name, drape) in enumerate(dressed.draped.posed.items(), PERSON_LABEL_COUNT + 1):
        if dressed.outfit[name].layer <= outermost_layer:
            drapes[name] = drape
            surface_labels.append(label)
    _, *garment_surfaces = surfaces(body, drapes, materials)
    all_surfaces = dressed.person.create_surfaces(body) + garment_surfaces
    # The backdrop's surface index is -1, which selects the final 0.
    mask = np.array([*surface_labels, 0], np.uint8)[render_label_map(all_surfaces, view)]
    keypoints = view.project_points(np.array([body[name] for name in KEYPOINTS]))
    return {
        "image": _encode_image(picture(all_surfaces, view), "JPEG"),
        "mask": _encode_image(Image.fromarray(mask), "PNG"),
        "keypoints": keypoints.astype(np.float32),
        "camera": view.camera.model_dump_json(),
    }


def _encode_image(image: Image.Image, image_format: str) -> Row:
    """Return `image` in the form that the `Image` feature of `datasets` stores."""
    stream = io.BytesIO()
    image.save(stream, image_format, quality=SAMPLE_CONFIG.jpeg_quality)
    return {"bytes": stream.getvalue(), "path": None}
