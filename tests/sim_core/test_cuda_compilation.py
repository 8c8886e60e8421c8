import pytest
import warp as wp

from sim_core.rendering import rasterizer
from sim_core.solver import contacts, intersections, kernels, mesh_queries


@pytest.mark.parametrize("module", [kernels, contacts, intersections, mesh_queries, rasterizer])
def test_kernels_compile_for_cuda(module, tmp_path):
    wp.compile_aot_module(module, arch=90, module_dir=tmp_path, use_ptx=True)
    assert list(tmp_path.rglob("*.ptx"))
