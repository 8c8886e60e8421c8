"""Known prints are rendered on a draped top, and recovered from the render."""

import numpy as np
import pytest
from PIL import Image, ImageColor, ImageDraw
from skimage.color import deltaE_ciede2000

from benchmarks.prints import POSE, generate_print_cases
from benchmarks.textures import compute_color_distance
from schemas.perception import PRINTS, Box, Region
from schemas.texture import TextureRoute
from sim_core.camera import facing
from sim_core.mannequin import mannequin
from sim_core.render import picture, render_label_map
from sim_core.rendering.texture_baking import bake_material
from sim_core.wearing import surfaces, wear
from training.dataset.fabric_sampler import sample_contrasting_appearance
from vision_core.perception.result import PerceptionResult
from vision_core.scene import Scene
from vision_core.texture import colors
from vision_core.texture.back_projection import GarmentView
from vision_core.texture.generators import GarmentAppearance
from vision_core.texture.pipeline import DrapedView, Texturer

pytestmark = pytest.mark.slow  # They share a drape.
SKIN_COLOR = "#c9a183"


class DrapedTop:
    def __init__(self):
        _, outfit, _ = next(generate_print_cases(1, 11))
        self._figure = outfit.body
        self._body = mannequin(outfit.body, POSE).posed
        self._drapes = wear(outfit, "preview").posed

    def render_view(self, appearance, yaw_degrees=0):
        """Return a view of the top in `appearance`, with its exact mask and camera."""
        view = facing(self._body.vertices, yaw_degrees, (900, 500))
        materials = dict.fromkeys(self._drapes, "#303030") | {"top": self._bake(appearance)}
        meshes = surfaces(self._body, self._drapes, materials)
        labels = render_label_map(meshes, view.resize_to_height(450))
        mask = labels == 1 + list(self._drapes).index("top")
        regions = np.select([mask, labels >= 0], [Region.TOP, Region.SKIN], Region.BACKGROUND)
        perception = PerceptionResult(
            window=np.array([0, 0, 1, 1.0]),
            region_probabilities=np.moveaxis(np.eye(len(Region))[regions], 2, 0),
            garment_logits=None,
            keypoints=None,
            person_count=1,
            style_logits=None,
            print_logits=np.zeros((len(PRINTS), 44, 22)),
        )
        scene = Scene(perception, self._figure, POSE, view.camera)
        return DrapedView(GarmentView(picture(meshes, view), scene, mask), self._drapes["top"])

    def render_panels(self, appearance):
        """Return each panel's image in CIELAB, by name."""
        images = self._bake(appearance).crop_panel_images()
        return {name: colors.to_lab(np.array(image)) for name, image in images.items()}

    def _bake(self, appearance):
        pattern = self._drapes["top"].cloth.pattern
        return bake_material(pattern, appearance.color, appearance.texture, appearance.images)


@pytest.fixture(scope="module")
def top():
    return DrapedTop()


def sample_appearance(print_kind, seed):
    return sample_contrasting_appearance(print_kind, np.random.default_rng(seed))


def recover_appearance(*views, **route):
    return Texturer("top", views, TextureRoute(**route)).generate_appearance()


def get_first_image_pixels(appearance):
    return np.array(appearance.images[appearance.texture.files[0]])


def parse_lab(color):
    return colors.to_lab(np.array(ImageColor.getrgb(color)))


def find_color(color, lab):
    return np.linalg.norm(lab - parse_lab(color), axis=-1) < 20


def test_plain_cloth_gives_one_solid_color(top):
    appearance = recover_appearance(top.render_view(GarmentAppearance("#3d7a5c")), tool="PickColor")
    assert not appearance.images
    assert deltaE_ciede2000(parse_lab(appearance.color), parse_lab("#3d7a5c")) < 3


@pytest.mark.parametrize("print_kind", ["stripes", "plaid", "dots"])
def test_repeat_is_detected_and_measured(top, print_kind):
    expected = sample_appearance(print_kind, len(print_kind))
    expected_tile = expected.texture.tiles[0]
    expected_periods = [-expected_tile.down[1]]
    if print_kind != "stripes":
        expected_periods.append(expected_tile.across[0])
    texturer = Texturer("top", [top.render_view(expected)])
    actual = texturer.generate_appearance()
    (tile,) = actual.texture.tiles
    assert "sleeves" in tile.zones
    assert sorted(texturer.repeat.periods) == pytest.approx(sorted(expected_periods), rel=0.03)
    actual_pixels = get_first_image_pixels(actual).reshape(-1, 3)
    expected_pixels = get_first_image_pixels(expected).reshape(-1, 3)
    assert compute_color_distance(actual_pixels, expected_pixels) < 5


@pytest.mark.parametrize("boxes", [(), (Box(left=35, right=65, top=20, bottom=45),)])
def test_logo_keeps_its_position_and_is_not_repeated(top, boxes):
    expected = sample_appearance("logo", 3)
    view = top.render_view(expected)
    actual = recover_appearance(view, tool="PasteLogo", base="WeaveTile", boxes=boxes)
    logo = get_first_image_pixels(expected)
    ink_color = colors.to_hex(colors.to_lab(logo[logo[..., 3] > 250][0, :3]))
    actual_panels = top.render_panels(actual)
    expected_panels = top.render_panels(expected)
    for name, lab in actual_panels.items():
        expected_fraction = find_color(ink_color, expected_panels[name]).mean()
        assert find_color(ink_color, lab).mean() == pytest.approx(expected_fraction, rel=0.3)

    def locate_ink(panels):
        lab = panels["left_ftorso"]
        return np.argwhere(find_color(ink_color, lab)).mean(0) / len(lab)

    assert np.abs(locate_ink(actual_panels) - locate_ink(expected_panels)).max() < 0.015


def test_back_view_adds_logo_on_back(top):
    logo = sample_appearance("logo", 3)
    back_panels = ("left_btorso", "right_btorso")
    back_patch = logo.texture.patches[0].model_copy(update={"panels": back_panels})
    expected = GarmentAppearance(logo.color).with_image(logo.images[back_patch.file], back_patch)
    views = [top.render_view(expected), top.render_view(expected, yaw_degrees=180)]
    actual = recover_appearance(*views, tool="PasteLogo")
    assert [set(patch.panels) for patch in actual.texture.patches] == [set(back_panels)]


def test_print_continues_onto_back_without_occluding_hand(top):
    expected = sample_appearance("dots", 1)
    view = top.render_view(expected)
    ImageDraw.Draw(view.garment_view.photo).rectangle((120, 330, 215, 375), SKIN_COLOR)
    panels = top.render_panels(recover_appearance(view, tool="ContinuePrint"))
    assert max(find_color(SKIN_COLOR, lab).mean() for lab in panels.values()) < 0.002
    actual_back = colors.to_bytes(panels["left_btorso"]).reshape(-1, 3)
    expected_back = colors.to_bytes(top.render_panels(expected)["left_btorso"]).reshape(-1, 3)
    assert compute_color_distance(actual_back, expected_back) < 6


def test_inpainting_keeps_observed_texels_and_palette(top):
    view = top.render_view(sample_appearance("stripes", 2))
    texturer = Texturer("top", [view], TextureRoute(tool="ContinuePrint"))
    quilted = texturer.generate_appearance()
    inpainted = texturer.generate_appearance(lambda image, _: Image.new("RGB", image.size, "red"))
    for path, image in inpainted.images.items():
        pixels = np.array(image)
        assert not find_color("red", colors.to_lab(pixels)).any()
        unchanged_fraction = (pixels == np.array(quilted.images[path])).all(2).mean()
        if "ftorso" in path:
            assert unchanged_fraction > 0.15
        elif "sleeve" not in path:
            assert unchanged_fraction < 0.15
