"""Label photos with MediaPipe's keypoints: `python teacher.py PHOTOS OUT.npz`.

This file runs in an environment of its own, because the MediaPipe release that carries its
weights needs Python 3.12 and an old NumPy. It imports nothing from the project.
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
from mediapipe.python.solutions.pose import Pose
from PIL import Image

# MediaPipe's indices, in the order of schemas.perception.KEYPOINTS.
INDICES = [0, 7, 8, 11, 12, 13, 14, 15, 16, 23, 24, 25, 26, 27, 28, 31, 32]


def main(folder: Path, out: Path) -> None:
    """Save, by photo, rows of pixel x, pixel y, metres away from the camera, and visibility."""
    labels: dict[str, Any] = {}
    with Pose(static_image_mode=True, model_complexity=1) as teacher:
        for path in sorted(folder.glob("*.jpg")):
            image = Image.open(path).convert("RGB")
            found = teacher.process(np.asarray(image))
            if found.pose_landmarks:
                flat, deep = found.pose_landmarks.landmark, found.pose_world_landmarks.landmark
                width, height = image.size
                labels[path.stem] = np.array(
                    [
                        (flat[i].x * width, flat[i].y * height, deep[i].z, flat[i].visibility)
                        for i in INDICES
                    ]
                )
    np.savez(out, **labels)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
