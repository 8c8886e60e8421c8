from types import SimpleNamespace

from mcp_server.services.caches import BoundedCache, ServerCaches
from mcp_server.services.derived import get_scene
from mcp_server.storage.migration import parse_fitting
from mcp_server.storage.store import RECORD_FILE


def test_cache_evicts_least_recently_used_value():
    cache = BoundedCache(2)
    first = cache.get_or_compute({"key": 1}, object)
    second = cache.get_or_compute({"key": 2}, object)
    assert cache.get_or_compute({"key": 1}, object) is first
    cache.get_or_compute({"key": 3}, object)
    assert cache.get_or_compute({"key": 1}, object) is first
    assert cache.get_or_compute({"key": 2}, object) is not second


def test_scene_is_cached_for_each_server_until_pose_changes(finished_photo):
    def read_fitting():
        fitting = parse_fitting((finished_photo / RECORD_FILE).read_bytes())
        fitting.directory = finished_photo
        return fitting

    context = SimpleNamespace(caches=ServerCaches())
    scene = get_scene(context, read_fitting())
    assert get_scene(context, read_fitting()) is scene
    assert get_scene(SimpleNamespace(caches=ServerCaches()), read_fitting()) is not scene
    fitting = read_fitting()
    pose = fitting.pose.model_copy(update={"shift": (0.1, 0.0, 0.0)})
    fitting.set_body(fitting.figure, pose, fitting.camera)
    assert get_scene(context, fitting).pose == pose
