from types import SimpleNamespace

import numpy as np
import pytest
import warp as wp

from schemas.base import InputError
from sim_core.device import DEVICE_VARIABLE, activate_device, select_device
from sim_core.rendering.rasterizer import rasterize_mesh
from sim_core.solver.mesh_queries import MeshTree

SUPPORTED_ARCHITECTURES = [75, 80, 90]
TRIANGLE = (np.eye(3) + 1, np.array([[0, 1, 2]]))


def create_devices(architectures):
    return [
        SimpleNamespace(alias=f"cuda:{index}", name=f"Card {index}", arch=architecture)
        for index, architecture in enumerate(architectures)
    ]


@pytest.mark.parametrize(
    ("setting", "architectures", "expected_alias", "expected_reason"),
    [
        ("", [], "cpu", "no CUDA device"),
        ("", [61], "cpu", "Card 0 is sm_61, and this Warp build requires sm_75"),
        ("Auto", [61, 75], "cuda:1", "first usable"),
        ("auto", [130], "cuda:0", "first usable"),
        (" CPU ", [90], "cpu", "DRESSAGENT_DEVICE is cpu"),
        ('"cuda"', [52, 86], "cuda:1", "DRESSAGENT_DEVICE is cuda"),
        ("CUDA:1", [90, 90], "cuda:1", "DRESSAGENT_DEVICE is cuda:1"),
    ],
)
def test_device_is_selected(setting, architectures, expected_alias, expected_reason):
    selection = select_device(setting, create_devices(architectures), SUPPORTED_ARCHITECTURES)
    assert selection.alias == expected_alias
    assert expected_reason in selection.reason


@pytest.mark.parametrize(
    ("setting", "architectures", "expected_message"),
    [
        ("gpu\n0", [90], "is not a device. Set it to auto, cpu, cuda or cuda:N"),
        ("cuda:-1", [90], "is not a device"),
        ("cuda", [], "no CUDA device .* Set it to cpu or auto"),
        ("cuda", [61], "sm_61.* Set it to cpu or auto"),
        ("cuda:0", [61, 86], "sm_61.* Set it to cuda:1, cpu or auto"),
        ("cuda:2", [90], "no device cuda:2. Set it to cuda:0, cpu or auto"),
    ],
)
def test_unusable_setting_is_refused_in_one_line(setting, architectures, expected_message):
    with pytest.raises(InputError, match=f"^{DEVICE_VARIABLE}=.*{expected_message}.*$"):
        select_device(setting, create_devices(architectures), SUPPORTED_ARCHITECTURES)


@pytest.mark.parametrize(
    "run_warp", [lambda: MeshTree(*TRIANGLE), lambda: rasterize_mesh(*TRIANGLE, (4, 4))]
)
def test_warp_entry_points_activate_the_selected_device(run_warp, monkeypatch, request):
    activated_aliases = []
    monkeypatch.setattr(wp, "get_cuda_devices", lambda: create_devices([61]))
    monkeypatch.setattr(wp, "get_cuda_supported_archs", lambda: SUPPORTED_ARCHITECTURES)
    monkeypatch.setattr(wp, "set_device", activated_aliases.append)
    activate_device.cache_clear()
    request.addfinalizer(activate_device.cache_clear)

    monkeypatch.setenv(DEVICE_VARIABLE, "cuda")
    with pytest.raises(InputError, match="sm_61"):
        run_warp()
    monkeypatch.delenv(DEVICE_VARIABLE)
    run_warp()
    run_warp()
    assert activated_aliases == ["cpu"]
