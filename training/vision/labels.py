"""A folder of photos with named masks, translated into our regions."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from schemas.base import InputError
from schemas.perception import Region

TEACHER = ("--python=3.12", "--with=mediapipe==0.10.21")  # It has no build for a later Python.
IGNORE = 255
HELD_OUT = 100
NAMES = {
    Region.BACKGROUND: "null",
    Region.SKIN: "skin",
    Region.HAIR: "hair",
    Region.SHOE: "clogs flats heels loafers pumps sandals shoes sneakers wedges",
    Region.LEGWEAR: "boots socks stockings tights",
    Region.TOP: (
        "blouse bra hoodie intimate jumper shirt sweater sweatshirt swimwear t-shirt top vest"
    ),
    Region.OUTER: "blazer cape cardigan coat jacket suit",
    Region.DRESS: "dress",
    Region.JUMPSUIT: "bodysuit romper",
    Region.SKIRT: "skirt",
    Region.TROUSERS: "jeans leggings panties pants shorts",
}
REGION_OF = {name: region for region, names in NAMES.items() for name in names.split()}


@dataclass(frozen=True)
class Example:
    """A photo, its regions, and (keypoints, 4) rows from the teacher."""

    image: Image.Image
    regions: Image.Image
    keypoints: np.ndarray

    @property
    def box(self) -> np.ndarray:
        return np.array(self.regions.getbbox(), float)


def split(folder: Path) -> tuple[list[str], list[str]]:
    """The ids to train on, and every ninth (100 at most), which no training sees."""
    ids = sorted(path.stem for path in folder.glob("*.jpg"))
    if not ids or not (folder / "labels.json").is_file():
        raise InputError(f"{folder} needs ID.jpg photos, ID.png masks and labels.json.")
    aside = ids[4::9][:HELD_OUT]
    return [name for name in ids if name not in aside], aside


class Photos:
    """Those to train on. The teacher's keypoints are cached in `work`."""

    def __init__(self, folder: Path, work: Path) -> None:
        names, self.folder = split(folder)[0], folder
        self._keypoints = _taught(folder, work)
        self._labels = json.loads((folder / "labels.json").read_text(encoding="utf-8"))["names"]
        # Some sets hold masks that were left blank.
        self.names = [n for n in names if n in self._keypoints and self._mask(n).getbbox()]

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, index: int) -> Example:
        """Indices wrap round."""
        name = self.names[index % len(self)]
        regions = translate(np.array(self._mask(name)), self._labels, self._keypoints[name])
        image = Image.open(self.folder / f"{name}.jpg").convert("RGB")
        return Example(image, Image.fromarray(regions), self._keypoints[name])

    def any(self, rng: np.random.Generator) -> Example:
        return self[int(rng.integers(len(self)))]

    def _mask(self, name: str) -> Image.Image:
        return Image.open(self.folder / f"{name}.png")


def _taught(photos: Path, work: Path) -> dict[str, np.ndarray]:
    path = work / "keypoints.npz"
    if not path.exists():
        uv = [sys.executable, "-m", "uv", "run", "--quiet", "--no-project", "--isolated", *TEACHER]
        subprocess.run(
            [*uv, "python", "-P", Path(__file__).with_name("pseudo_labels.py"), photos, path],
            check=True,
        )
    return dict(np.load(path))


def translate(mask: np.ndarray, names: list[str], keypoints: np.ndarray) -> np.ndarray:
    """Regions from named labels. Names are often loose, so where a garment lies overrules them."""
    shoulders, hips = keypoints[3:5, :2].mean(0), keypoints[9:11, :2].mean(0)
    rows, columns = np.indices(mask.shape)
    down = (rows - shoulders[1]) / (hips[1] - shoulders[1])  # 0 at the shoulders, 1 at the hips
    across = np.abs(columns - (shoulders[0] + down.clip(0, 1) * (hips[0] - shoulders[0])))
    present = {int(i): REGION_OF.get(names[i], Region.ACCESSORY) for i in np.unique(mask)}
    cloth = np.isin(mask, [i for i, region in present.items() if region >= Region.TOP]).sum()
    regions = np.zeros_like(mask)
    uppers = []
    for index, region in present.items():
        here = mask == index
        regions[here] = region
        if region < Region.TOP:
            continue
        start, end = np.quantile(down[here], [0.03, 0.97])
        others = {other for i, other in present.items() if i != index}
        if region in (Region.DRESS, Region.JUMPSUIT) and start > 0.4 and Region.TOP in others:
            regions[here] = Region.SKIRT if region == Region.DRESS else Region.TROUSERS
        elif region in (Region.TROUSERS, Region.SKIRT) and start < 0.15:
            whole = Region.JUMPSUIT if region == Region.TROUSERS else Region.DRESS
            regions[here] = Region.OUTER if end < 1.25 else whole
        elif region == Region.DRESS and end < 1.15 and others & {Region.SKIRT, Region.TROUSERS}:
            uppers.append((index, Region.TOP))
        elif names[index] == "suit" and end > 2 and Region.TROUSERS not in others:
            regions[here & (down > 1.05)] = IGNORE
            regions[here & (down > 1.35)] = Region.TROUSERS
        elif region in (Region.TOP, Region.OUTER) and here.sum() > 0.04 * cloth:
            uppers.append((index, region))
    # Of several upper garments, the one that shows furthest from the centre front is outermost.
    uppers.sort(key=lambda upper: float(across[mask == upper[0]].mean()))
    for rank, (index, region) in enumerate(uppers):
        if len(uppers) > 1:
            last = rank == len(uppers) - 1
            region = Region.OUTER if last else Region.MIDDLE if rank else Region.TOP
        regions[mask == index] = region
    return regions
