"""Render outfit.json as outfit.jpg, the image from which `make demo` recovers an outfit."""

from pathlib import Path

from schemas.outfit import Outfit
from sim_core.camera import facing
from sim_core.mannequin import mannequin
from sim_core.render import picture
from sim_core.wearing import surfaces, wear

directory = Path(__file__).parent
outfit = Outfit.model_validate_json((directory / "outfit.json").read_bytes())
body = mannequin(outfit.body, outfit.pose).posed
drapes = wear(outfit).posed
colors = {garment.name: garment.color for garment in outfit.garments}
view = facing(body.vertices, 8, (900, 600))  # 8 degrees from the front; rows and columns of pixels
picture(surfaces(body, drapes, colors), view).save(directory / "outfit.jpg", quality=92)
