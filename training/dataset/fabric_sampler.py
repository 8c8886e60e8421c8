"""Random colors and prints, weighted by how common they are on each fabric."""

from colorsys import hls_to_rgb
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from schemas.outfit import Garment, to_file_name
from schemas.texture import TEXTURE_DIRECTORY, Patch, Texture, Tile
from training.dataset.outfit_sampler import Range, choose_weighted
from vision_core.texture.generators import GarmentAppearance

# The weights are relative, and are estimates that no survey supports.
PRINT_WEIGHTS = {"solid": 12, "stripes": 1.6, "plaid": 1.2, "dots": 0.7, "print": 2}
PRINT_WEIGHTS_BY_FABRIC: dict[str, dict[str, float]] = {
    "denim": {"denim": 1},
    "leather": {"solid": 1},
    "padded": {"solid": 1},
    "fur": {"knit": 1},
    "knit": {"knit": 5, "solid": 3, "stripes": 1.5, "print": 0.5},
    "wool": {"solid": 8, "plaid": 1.3, "knit": 1},
}
NEUTRAL_COLOR_WEIGHTS = {
    "#17171a": 6, "#f1efe9": 4, "#1d2742": 3, "#7d7f83": 2, "#3b3c40": 2,
    "#c9b593": 2, "#a4753f": 1, "#4d5334": 1, "#4a3226": 1, "#b5c8e2": 1,
}  # fmt: skip
TAILORED_KINDS = ("trousers", "jacket")  # These are more often solid and neutral.
LOGO_WORDS = ("NORTH", "CLUB", "1984", "RIVER", "CAFE", "TEAM")

# Drawing sizes, in pixels.
TILE_SIZE = 96
LOGO_SIZE = (3 * TILE_SIZE, 2 * TILE_SIZE)
EMBLEM_CIRCLE = (1.5 * TILE_SIZE, 0.62 * TILE_SIZE, 0.6 * TILE_SIZE)  # x, y and radius
LOGO_TEXT_CENTER = (1.5 * TILE_SIZE, 1.6 * TILE_SIZE)
LOGO_FONT_SIZE = 78

type ColorRanges = tuple[Range, Range, Range]  # hue, lightness and saturation, from 0 to 1


@dataclass(frozen=True)
class ColorConfig:
    """The distributions of kinds of print and of colors. They were set by inspection."""

    logo_weight: float = 2.5  # for a jersey top with a closed front
    tailored_solid_factor: float = 3
    neutral_probability: float = 0.55
    tailored_neutral_probability: float = 0.8
    denim: ColorRanges = ((0.58, 0.62), (0.13, 0.55), (0.2, 0.4))
    background: ColorRanges = ((0, 1), (0.18, 0.75), (0.12, 0.5))
    foreground: ColorRanges = ((0, 1), (0.15, 0.35), (0, 0.5))
    accent: ColorRanges = ((0, 1), (0.2, 0.8), (0.1, 0.6))
    # The foreground is lightened on a background whose three 8-bit channels sum to less than this.
    dark_channel_sum: int = 380
    lightness_offset_on_dark: float = 0.55
    # For `sample_contrasting_appearance`. The hues leave out those of skin.
    contrast_hue: Range = (0.2, 0.95)
    contrast_lightnesses: tuple[Range, Range] = ((0.15, 0.3), (0.65, 0.8))
    contrast_saturation: float = 0.55


@dataclass(frozen=True)
class PrintConfig:
    """The geometry of prints. It was set by inspection."""

    period_cm: Range = (3, 7)
    aspect_ratio: Range = (0.85, 1.15)
    band_fraction: Range = (0.3, 0.5)  # of a tile, for a stripe
    dot_radius_ratio: float = 0.65  # of a band's width
    plaid_alpha: str = "99"  # hexadecimal
    noise_period_factor: int = 4  # A tile of noise is larger, so that its repeat is less visible.
    blob_blur_px: Range = (2, 6)
    blob_threshold: float = 0.7  # in standard deviations
    grain_amplitude: float = 0.055
    denim_blur_px: tuple[float, float] = (2, 0.5)  # along rows and columns
    knit_blur_px: float = 0.8
    emblem_sides: tuple[int, int] = (3, 8)  # The upper bound is excluded.
    logo_width_cm: Range = (14, 20)
    logo_center_x_cm: Range = (-3, 3)
    logo_y_cm: Range = (-26, -19)


COLOR_CONFIG = ColorConfig()
PRINT_CONFIG = PrintConfig()


def sample_garment_appearance(
    garment: Garment, rng: np.random.Generator
) -> tuple[str, GarmentAppearance]:
    """Return a kind of print that is typical for `garment`, and an appearance of that kind."""
    config = COLOR_CONFIG
    print_kind = choose_weighted(_get_print_weights(garment), rng)
    neutral_probability = config.neutral_probability
    if garment.kind in TAILORED_KINDS:
        neutral_probability = config.tailored_neutral_probability
    if print_kind == "denim":
        background = _sample_color(config.denim, rng)
    elif rng.random() < neutral_probability:
        background = choose_weighted(NEUTRAL_COLOR_WEIGHTS, rng)
    else:
        background = _sample_color(config.background, rng)
    is_dark = sum(bytes.fromhex(background[1:])) < config.dark_channel_sum
    lightness_offset = config.lightness_offset_on_dark if is_dark else 0
    foreground = _sample_color(config.foreground, rng, lightness_offset)
    return print_kind, draw_appearance(print_kind, garment.name, background, foreground, rng)


def sample_contrasting_appearance(print_kind: str, rng: np.random.Generator) -> GarmentAppearance:
    """Return a print that is dark on light or light on dark, in colors unlike skin."""
    config = COLOR_CONFIG
    lightnesses = rng.permutation([rng.uniform(*bounds) for bounds in config.contrast_lightnesses])
    background, foreground = (
        _format_hls_color(rng.uniform(*config.contrast_hue), lightness, config.contrast_saturation)
        for lightness in lightnesses
    )
    return draw_appearance(print_kind, print_kind, background, foreground, rng)


def draw_appearance(
    print_kind: str, name: str, background: str, foreground: str, rng: np.random.Generator
) -> GarmentAppearance:
    """Return a random print of `print_kind` in two #rrggbb colors. `name` names its image file."""
    config = PRINT_CONFIG
    path = f"{TEXTURE_DIRECTORY}/{to_file_name(name)}.png"
    # Each kind draws the period, and each tile the band and aspect ratio, even if it does not use
    # them. The data set for a seed depends on that sequence.
    height_cm = float(rng.uniform(*config.period_cm))
    if print_kind == "solid":
        return GarmentAppearance(background)
    if print_kind == "logo":
        patch, image = _draw_logo(path, foreground, rng)
        return GarmentAppearance(background, Texture(patches=(patch,)), {path: image})

    band_px = int(TILE_SIZE * rng.uniform(*config.band_fraction))
    width_cm = height_cm * rng.uniform(*config.aspect_ratio)
    image = Image.new("RGB", (TILE_SIZE, TILE_SIZE), background)
    if print_kind in ("dots", "stripes", "plaid"):
        _draw_geometric_print(image, print_kind, foreground, band_px)
    else:
        width_cm = height_cm = config.noise_period_factor * height_cm
        if print_kind == "print":
            _draw_blobs(image, foreground, rng)
        else:
            image = _add_grain(image, print_kind, rng)
    tile = Tile(file=path, across=(width_cm, 0), down=(0, -height_cm))
    return GarmentAppearance(background, Texture(tiles=(tile,)), {path: image})


def _get_print_weights(garment: Garment) -> dict[str, float]:
    fabric = garment.design.fabric.preset
    weights = dict(PRINT_WEIGHTS_BY_FABRIC.get(fabric, PRINT_WEIGHTS))
    if garment.kind == "top" and fabric == "jersey" and not garment.design.shirt.openfront:
        weights["logo"] = COLOR_CONFIG.logo_weight
    if garment.kind in TAILORED_KINDS and "solid" in weights:
        weights["solid"] *= COLOR_CONFIG.tailored_solid_factor
    return weights


def _draw_logo(path: str, color: str, rng: np.random.Generator) -> tuple[Patch, Image.Image]:
    """Return the placement on the chest, and the image, of a polygon above a word."""
    config = PRINT_CONFIG
    side_count = int(rng.integers(*config.emblem_sides))
    width_cm = rng.uniform(*config.logo_width_cm)
    center_x_cm = rng.uniform(*config.logo_center_x_cm)
    y_cm = rng.uniform(*config.logo_y_cm)
    word = str(rng.choice(LOGO_WORDS))
    image = Image.new("RGBA", LOGO_SIZE)
    draw = ImageDraw.Draw(image)
    draw.regular_polygon(EMBLEM_CIRCLE, side_count, fill=color)
    draw.text(LOGO_TEXT_CENTER, word, color, anchor="mm", font_size=LOGO_FONT_SIZE, stroke_width=2)
    patch = Patch(
        file=path,
        panels=("left_ftorso", "right_ftorso"),
        corner=(center_x_cm - width_cm / 2, y_cm),
        width=width_cm,
    )
    return patch, image


def _draw_geometric_print(image: Image.Image, print_kind: str, color: str, band_px: int) -> None:
    draw = ImageDraw.Draw(image, "RGBA")
    if print_kind == "dots":
        draw.circle((TILE_SIZE / 2, TILE_SIZE / 2), PRINT_CONFIG.dot_radius_ratio * band_px, color)
    elif print_kind == "stripes":
        draw.rectangle((0, 0, TILE_SIZE, band_px), color)
    else:
        draw.rectangle((0, 0, TILE_SIZE, band_px), color + PRINT_CONFIG.plaid_alpha)
        draw.rectangle((0, 0, band_px, TILE_SIZE), color + PRINT_CONFIG.plaid_alpha)


def _draw_blobs(image: Image.Image, color: str, rng: np.random.Generator) -> None:
    """Paint thresholded noise on `image`, in `color` and then in a random accent color."""
    accent_color = _sample_color(COLOR_CONFIG.accent, rng)
    for blob_color in (color, accent_color):
        noise = _sample_noise(rng.uniform(*PRINT_CONFIG.blob_blur_px), rng)
        image.paste(blob_color, mask=Image.fromarray(noise > PRINT_CONFIG.blob_threshold))


def _add_grain(image: Image.Image, print_kind: str, rng: np.random.Generator) -> Image.Image:
    """Return `image` with its brightness modulated to resemble denim or a knit."""
    config = PRINT_CONFIG
    blur_px = config.denim_blur_px if print_kind == "denim" else config.knit_blur_px
    gains = 1 + config.grain_amplitude * _sample_noise(blur_px, rng)[..., None]
    return Image.fromarray((np.array(image) * gains).clip(0, 255).astype(np.uint8))


def _sample_color(
    ranges: ColorRanges, rng: np.random.Generator, lightness_offset: float = 0
) -> str:
    hue, lightness, saturation = (rng.uniform(*bounds) for bounds in ranges)
    return _format_hls_color(hue, lightness + lightness_offset, saturation)


def _format_hls_color(hue: float, lightness: float, saturation: float) -> str:
    channels = hls_to_rgb(hue, lightness, saturation)
    return "#" + bytes(round(255 * channel) for channel in channels).hex()


def _sample_noise(blur_px: float | tuple[float, float], rng: np.random.Generator) -> np.ndarray:
    """Return a seamless tile of blurred Gaussian noise with a standard deviation of one."""
    noise = ndimage.gaussian_filter(rng.normal(size=(TILE_SIZE, TILE_SIZE)), blur_px, mode="wrap")
    return np.asarray(noise / noise.std())
