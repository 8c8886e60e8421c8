"""The labels that perception assigns to a photo, and positions in the photo."""

from enum import IntEnum
from typing import Annotated, Any, Literal, get_args

from pydantic import Field

from schemas.base import InputError, Model

MAX_PHOTO_BYTES = 200_000_000
KeypointName = Literal[
    "nose", "ear_left", "ear_right", "shoulder_left", "shoulder_right", "elbow_left", "elbow_right",
    "wrist_left", "wrist_right", "hip_left", "hip_right", "knee_left", "knee_right",
    "ankle_left", "ankle_right", "toe_left", "toe_right",
]  # fmt: skip
KEYPOINTS: tuple[str, ...] = get_args(KeypointName)
STYLES = (
    "t-shirt", "blouse", "shirt", "sweater", "hoodie", "cardigan", "blazer", "jacket", "coat",
    "cape", "jeans", "pants", "leggings", "skirt", "dress",
)  # fmt: skip
PRINTS = ("solid", "denim", "knit", "stripes", "plaid", "dots", "logo", "print", "blocks")
# The classes of each attribute that the attribute head predicts. `neck` describes the innermost
# upper garment. `collar`, `front` and `cloth` describe the outermost, if that is another garment
# or a jacket.
DETAILS = {
    "layers": ("1", "2", "3"),
    "base": ("trousers", "skirt", "dress", "jumpsuit"),
    "tucked": ("no", "yes"),
    "neck": ("crew", "scoop", "vee", "square", "shirt", "turtle", "hood", "straps", "strapless"),
    "collar": ("none", "vee", "lapel", "shirt", "stand", "hood"),
    "front": ("open", "buttoned", "shut", "pullover"),
    "cloth": ("wool", "knit", "leather", "denim", "padded", "fur"),
    "skirt": ("pencil", "aline", "full", "pleated", "tiered"),
    "legs": ("skinny", "straight", "wide", "shorts"),
}
GIRTH = "girth"
# The index of each keypoint after a horizontal flip, which swaps left and right.
MIRRORED_KEYPOINT_INDICES = [0] + [
    index + 1 if index % 2 else index - 1 for index in range(1, len(KEYPOINTS))
]


class Region(IntEnum):
    """What a pixel shows. `TOP`, `MIDDLE` and `OUTER` are upper garments, from inner to outer."""

    BACKGROUND = 0
    SKIN = 1
    HAIR = 2
    ACCESSORY = 3
    SHOE = 4
    LEGWEAR = 5
    TOP = 6
    MIDDLE = 7
    OUTER = 8
    DRESS = 9
    JUMPSUIT = 10
    SKIRT = 11
    TROUSERS = 12


GARMENT_REGIONS = tuple(region for region in Region if region >= Region.TOP)
OCCLUDERS = (Region.HAIR, Region.ACCESSORY, Region.LEGWEAR)
Percent = Annotated[float, Field(ge=0, le=100)]  # of the analysed crop, from its top left


class Point(Model):
    x: Percent
    y: Percent


class Keypoint(Point):
    name: KeypointName


class Box(Model):
    left: Percent
    top: Percent
    right: Percent
    bottom: Percent

    def contains_point(self, x: Any, y: Any) -> Any:
        """Return whether (`x`, `y`) is strictly inside. They may be numbers or arrays.

        Opposite sides of the box may be in either order.
        """
        is_between_sides = (x - self.left) * (x - self.right) < 0
        is_between_top_and_bottom = (y - self.top) * (y - self.bottom) < 0
        return is_between_sides & is_between_top_and_bottom


def build_read_error(name: str, error: OSError) -> InputError:
    """Return the refusal for the input file `name`, which the operating system did not open."""
    return InputError(
        f"{name} cannot be read: {error.strerror}. Check its path and its permissions, "
        "and on macOS the Privacy & Security settings."
    )
