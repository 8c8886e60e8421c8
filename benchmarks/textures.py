"""Score the textures in finished runs against their photos.

    python -m benchmarks.textures PHOTOS -o DIR

DIR is what `benchmarks.photos` wrote. Each posed.glb is read back with trimesh, and its unlit base
colour is rendered through its own camera. The choice of texture tool is scored on index.csv's
model-labelled classes, or else on the labels that its classifier is trained with.
"""

import csv
import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
import trimesh
import typer
from PIL import Image
from scipy.optimize import linprog
from skimage.color import deltaE_ciede2000
from skimage.metrics import structural_similarity
from transformers import Dinov2Model
from trimesh.visual.color import linear_to_srgb, uv_to_color

from orchestrator.commands.options import OutputDirectoryOption
from schemas.outfit import Garment, Outfit
from sim_core.camera import View
from sim_core.mesh.geometry import interpolate_barycentric
from sim_core.rendering.rasterizer import compute_pixel_barycentrics, rasterize_mesh
from training.vision.style_classifier import labelled_prints
from vision_core.models.backbone import to_tensor
from vision_core.perception.result import BACKBONE_REPOSITORY, BACKBONE_REVISION
from vision_core.texture.colors import compute_median_color, compute_palette, to_bytes, to_lab
from vision_core.texture.method_classifier import TOOL_BY_PRINT

PALETTE_SIZE = 8
LOWER_GARMENT_LABELS = ("trousers", "shorts", "skirt", "jeans", "pants", "leggings")
OUTER_GARMENT_LABELS = ("jacket", "coat", "cardigan", "blazer", "suit", "cape")
BACKGROUND_GRAY = np.uint8(128)
DINO_INPUT_SIZE = (224, 224)
# A GLB file has a 12-byte header, and then the length, the type and the data of its JSON chunk.
GLB_JSON_LENGTH_BYTES = slice(12, 16)
GLB_JSON_OFFSET = 20


class MaskedImage(NamedTuple):
    pixels: np.ndarray  # sRGB bytes (rows, columns, 3)
    mask: np.ndarray  # (rows, columns), true on garments

    @property
    def garment_pixels(self) -> np.ndarray:
        return self.pixels[self.mask]

    def fill_background(self) -> np.ndarray:
        return np.where(self.mask[..., None], self.pixels, BACKGROUND_GRAY)


def main(photo_directory: Path, output_directory: OutputDirectoryOption) -> None:
    model = Dinov2Model.from_pretrained(
        BACKBONE_REPOSITORY, revision=BACKBONE_REVISION, token=False
    ).eval()
    classes = json.loads((photo_directory / "labels.json").read_text())
    texture_labels = _read_texture_labels(photo_directory)
    rows = []
    all_verdicts: list[bool | None] = []
    for directory in sorted(path.parent for path in output_directory.glob("*/posed.glb")):
        photo_id = directory.name
        photo_pixels = np.array(Image.open(photo_directory / f"{photo_id}.jpg").convert("RGB"))
        label_map = np.array(Image.open(photo_directory / f"{photo_id}.png"))
        photo = MaskedImage(photo_pixels, np.isin(label_map, classes["garments"]))
        outfit = Outfit.model_validate_json((directory / "outfit.json").read_bytes())
        result = json.loads((directory / "result.json").read_text())
        assert outfit.camera
        render = render_base_colors(directory / "posed.glb", View(outfit.camera, label_map.shape))
        render.mask[np.isin(label_map, classes["occluders"])] = False

        flat_pixels = _flatten_garment_colors(photo, label_map)
        row = {
            "colour_distance": compute_color_distance(photo.garment_pixels, render.garment_pixels),
            "flat_true_masks": compute_color_distance(photo.garment_pixels, flat_pixels),
            "dino": _compute_dino_similarity(model, photo, render),
            "ssim": _compute_ssim(photo, render),
            "seconds": result["seconds"]["texture"],
        }
        verdicts = _check_texture_tools(outfit, result, texture_labels.get(photo_id, {}))
        rounded_row = {metric: round(value, 2) for metric, value in row.items()}
        print(photo_id, rounded_row, verdicts, flush=True)
        rows.append(row)
        all_verdicts += verdicts
    summary = {key: round(float(np.mean([row[key] for row in rows])), 3) for key in rows[0]}
    summary["most_seconds"] = max(row["seconds"] for row in rows)
    print(json.dumps(summary, indent=1))
    print(
        f"Routing: {all_verdicts.count(True)} of {len(all_verdicts)}; "
        f"{all_verdicts.count(None)} were not planned."
    )


def render_base_colors(glb_path: Path, view: View) -> MaskedImage:
    """Return the unlit base colours of a GLB file in `view`, with the mask of its garments."""
    pixels = np.zeros((*view.shape, 3), np.uint8)
    garment_mask = np.zeros(view.shape, bool)
    depth_buffer = np.full(view.shape, np.inf)
    for name, mesh in trimesh.load_scene(glb_path, process=False).geometry.items():
        points = view.project_points(mesh.vertices)
        face_indices, depths = rasterize_mesh(points, mesh.faces, view.shape)
        is_nearest = depths < depth_buffer
        depth_buffer[is_nearest] = depths[is_nearest]
        garment_mask[is_nearest] = name != "body"
        texture = mesh.visual.material.baseColorTexture
        if texture:
            visible_faces = np.where(is_nearest, face_indices, -1)
            barycentrics = compute_pixel_barycentrics(points, mesh.faces, visible_faces)
            uv = interpolate_barycentric(mesh.visual.uv, *barycentrics)
            pixels[is_nearest] = np.asarray(uv_to_color(uv, texture))[:, :3]
        else:
            pixels[is_nearest] = _read_base_color_factor(glb_path, name)
    return MaskedImage(pixels, garment_mask)


def _read_base_color_factor(glb_path: Path, material_name: str) -> np.ndarray:
    """Return a material's sRGB colour. trimesh's 8-bit linear copy is too coarse for dark cloth."""
    data = glb_path.read_bytes()
    json_length = int.from_bytes(data[GLB_JSON_LENGTH_BYTES], "little")
    document = json.loads(data[GLB_JSON_OFFSET : GLB_JSON_OFFSET + json_length])
    material = next(entry for entry in document["materials"] if entry["name"] == material_name)
    linear_color = np.array(material["pbrMetallicRoughness"]["baseColorFactor"][:3])
    return (255 * linear_to_srgb(linear_color)).round()


def compute_color_distance(pixels_a: np.ndarray, pixels_b: np.ndarray) -> float:
    """Return the earth mover's distance in CIEDE2000 between the palettes of sRGB pixels (n, 3)."""
    colors_a, weights_a = compute_palette(to_lab(pixels_a), PALETTE_SIZE)
    colors_b, weights_b = compute_palette(to_lab(pixels_b), PALETTE_SIZE)
    costs = deltaE_ciede2000(*np.broadcast_arrays(colors_a[:, None], colors_b))
    # The flows from each colour of `a`, and those into each colour of `b`, sum to its weight.
    outflow_sums = np.eye(len(weights_a)).repeat(len(weights_b), 1)
    inflow_sums = np.tile(np.eye(len(weights_b)), len(weights_a))
    solution = linprog(
        costs.ravel(), A_eq=np.r_[outflow_sums, inflow_sums], b_eq=np.r_[weights_a, weights_b]
    )
    return float(solution.fun)


def _flatten_garment_colors(photo: MaskedImage, label_map: np.ndarray) -> np.ndarray:
    """Return the baseline's garment pixels (n, 3): each labelled garment in its median colour."""
    pixels = photo.pixels.copy()
    for label in np.unique(label_map[photo.mask]):
        region = label_map == label
        pixels[region] = to_bytes(compute_median_color(to_lab(photo.pixels[region])))
    return pixels[photo.mask]


@torch.no_grad()
def _compute_dino_similarity(model: Dinov2Model, photo: MaskedImage, render: MaskedImage) -> float:
    """Return the cosine similarity of the DINOv2 embeddings of the two garment crops."""
    crops = []
    for image in (photo, render):
        box = Image.fromarray(image.mask).getbbox()
        crops.append(Image.fromarray(image.fill_background()).crop(box).resize(DINO_INPUT_SIZE))
    photo_embedding, render_embedding = model(to_tensor(np.array(crops))).pooler_output
    return float(torch.cosine_similarity(photo_embedding, render_embedding, 0))


def _compute_ssim(photo: MaskedImage, render: MaskedImage) -> float:
    """Return the mean structural similarity over the union of the two masks."""
    _, similarity_map = structural_similarity(
        photo.fill_background(), render.fill_background(), channel_axis=2, full=True
    )
    return float(similarity_map[photo.mask | render.mask].mean())


def _read_texture_labels(photo_directory: Path) -> dict[str, dict[str, str]]:
    """Return the kind of print by photo id and garment label."""
    index_path = photo_directory / "index.csv"
    if not index_path.exists():
        return labelled_prints()
    return {
        row["id"]: dict(pair.split(":") for pair in row["model_labelled_texture_class"].split(";"))
        for row in csv.DictReader(index_path.read_text().splitlines())
    }


def _check_texture_tools(
    outfit: Outfit, result: dict[str, Any], print_kinds: dict[str, str]
) -> list[bool | None]:
    """Return whether each labelled garment got the expected tool, or None if it was not planned."""
    verdicts: list[bool | None] = []
    for label, print_kind in print_kinds.items():
        garment = _find_labeled_garment(outfit, label)
        if garment is None:
            verdicts.append(None)
        else:
            expected_tool = TOOL_BY_PRINT.get(print_kind, "ContinuePrint")
            verdicts.append(result["garments"][garment.name]["texture"] == expected_tool)
    return verdicts


def _find_labeled_garment(outfit: Outfit, label: str) -> Garment | None:
    """Return the garment of `outfit` that is worn where one with `label` would be."""
    garments = outfit.list_inner_to_outer()
    uppers = [garment for garment in garments if garment.kind not in ("skirt", "trousers")]
    if label in LOWER_GARMENT_LABELS:
        lowers = [garment for garment in garments if garment.kind in ("skirt", "trousers")]
        lowers = lowers or [
            garment for garment in garments if garment.kind in ("dress", "jumpsuit")
        ]
        return lowers[-1] if lowers else None
    if label in OUTER_GARMENT_LABELS:
        return uppers[-1] if uppers else None
    inner_garments = [garment for garment in uppers if garment.kind != "jacket"]
    index = 1 if label == "waistcoat" else 0
    return inner_garments[index] if index < len(inner_garments) else None


if __name__ == "__main__":
    typer.run(main)
