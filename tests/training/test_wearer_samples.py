import numpy as np
from PIL import Image

from training.vision.wearer_samples import SegmentedPhoto, cut_out_garment


def test_a_cutout_keeps_the_garment_and_no_skin():
    pixels = np.full((120, 80, 3), (255, 0, 0), np.uint8)  # Red stands for skin and backdrop.
    garments = np.zeros((120, 80), int)
    garments[30:90, 20:60] = 1
    garments[50:60, 35:45] = 0  # a hand in front of the garment
    pixels[garments > 0] = (0, 0, 255)
    photo = SegmentedPhoto(Image.fromarray(pixels), garments, None, None)
    for seed in range(5):
        cutout = np.array(cut_out_garment(photo, np.random.default_rng(seed)), int)
        blueness = cutout[..., 2] - cutout[..., 0]
        assert blueness.min() > -60
        assert (blueness > 150).sum() > 0.85 * 60 * 40
