"""The commands that take `--ray`, on a local cluster of two nodes."""

import json
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from platformdirs import user_cache_path
from pyarrow import parquet

from orchestrator.distributed.ray_cluster import connect_to_cluster
from schemas.base import InputError
from schemas.outfit import Outfit
from training.dataset.generate import generate_dataset
from training.dataset.shards import get_shard_path

WORKER_TIMEOUT_SECONDS = 60


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    # Ray's head queries the network for its cloud provider, unless its home has this file.
    home = tmp_path_factory.mktemp("head")
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(user_cache_path()))  # for kernels and models
        patch.setenv("HOME", str(home))
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # Ray then uses only loopback.
        from ray.cluster_utils import Cluster  # It reads that variable on import.

        cluster = Cluster()
        for _ in range(2):
            cluster.add_node(num_cpus=1, node_ip_address="127.0.0.1", include_dashboard=False)
        yield cluster
    cluster.shutdown()


def kill_busy_worker(cluster):
    """Kill the first worker of `cluster` that runs a task, and return whether there was one."""
    raylets = [
        psutil.Process(node.all_processes["raylet"][0].process.pid)
        for node in cluster.list_all_nodes()
    ]
    deadline = time.monotonic() + WORKER_TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        for raylet in raylets:
            for worker in raylet.children(recursive=True):
                # Linux truncates a process's name to 15 characters.
                if worker.name().startswith("ray::_apply"):
                    time.sleep(1)
                    worker.send_signal(signal.SIGKILL)
                    return True
        time.sleep(0.05)
    return False


@pytest.mark.parametrize("address", ["127.0.0.1:port", "local"])
def test_malformed_address_is_refused(address):
    with pytest.raises(InputError, match="HOST:PORT"), connect_to_cluster(address):
        pass


def test_address_with_no_listener_is_refused():
    with socket.socket() as bound_socket:
        bound_socket.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{bound_socket.getsockname()[1]}"
        with pytest.raises(InputError, match="HOST:PORT"), connect_to_cluster(address):
            pass


@pytest.mark.slow
def test_dataset_matches_a_local_run_after_a_worker_is_killed(cluster, dataset, tmp_path):
    directory = tmp_path / "dataset"
    with ThreadPoolExecutor() as executor:
        was_killed = executor.submit(kill_busy_worker, cluster)
        generate_dataset(directory, 2, seed=5, ray_address=cluster.address)
    assert was_killed.result()
    expected = parquet.read_table(get_shard_path(dataset, 0))
    assert parquet.read_table(get_shard_path(directory, 0)) == expected


@pytest.mark.slow
@pytest.mark.network
def test_run_forwards_options_and_reports_each_invalid_photo(cluster, examples, tmp_path):
    photos = [tmp_path / "missing.jpg", examples / "outfit.jpg", examples / "dress.yaml"]
    options = [
        "--quality=preview",
        f"--ray={cluster.address}",
        "--without=refinement",
        "--only=trousers",
        f"--body={examples / 'measurements.yaml'}",
    ]
    process = subprocess.run(
        [sys.executable, "-m", "orchestrator", "run", *photos, *options, "-o", tmp_path],
        capture_output=True,
        text=True,
        check=False,
    )
    assert process.returncode == 2, process.stderr
    assert "missing.jpg" in process.stderr
    assert "dress.yaml is not a whole image" in process.stderr
    output_directory = tmp_path / "outfit"
    outfit = Outfit.model_validate_json((output_directory / "outfit.json").read_bytes())
    assert outfit.body.measurements.waist == 74
    assert (output_directory / "report.html").is_file()
    assert json.loads((output_directory / "result.json").read_text())["quality"] == "preview"
