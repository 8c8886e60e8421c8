from dataclasses import replace

import pytest

from schemas.base import InputError
from vision_core.validation.body_fit_check import check_fit


@pytest.mark.network
def test_fit_is_refused_only_with_displaced_camera(scene):
    check_fit(scene)
    x, y, z = scene.camera.position
    for position in ((x + 0.35, y, z), (x, y, 4 * z)):
        camera = scene.camera.model_copy(update={"position": position})
        with pytest.raises(InputError, match="does not explain the photo"):
            check_fit(replace(scene, camera=camera))
