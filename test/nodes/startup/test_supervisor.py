"""The forked processes, as the operator and ROS see them."""

import re
import subprocess
from contextlib import suppress
from pathlib import Path

from rclpy import get_rmw_implementation_identifier
from support.bench import CAMERA, FRONT
from support.graph import PATIENCE, Graph


def test_each_fork_has_a_name_and_a_dds_identity_of_its_own_and_leaves_in_good_order():
    names = ["arbiter", "watchdog", "camera_judge", "escalation"]
    with Graph({"sensors": {"front": FRONT, "eye": CAMERA}}) as graph:

        def identities():
            publishers = graph.node.get_publishers_info_by_topic("/diagnostics")
            ours = (each for each in publishers if each.node_namespace == graph.namespace)
            return {each.node_name: bytes(each.endpoint_gid[:12]) for each in ours}

        graph.wait(lambda: set(names) <= set(identities()), "the nodes")
        assert len({identities()[name] for name in names}) == len(names)
        opened = ""
        for name in names:
            process = Path(f"/proc/{graph.pid(name)}")
            assert (process / "comm").read_text() == f"{name}\n"
            assert b"OPENBLAS_NUM_THREADS=" in (process / "environ").read_bytes()
            for file in (process / "fd").iterdir():
                with suppress(FileNotFoundError):  # it has been closed since
                    opened += f"{file.readlink()}\n"
        graph.up.terminate()
        assert graph.up.wait(PATIENCE) == 0
    if "fastrtps" in get_rmw_implementation_identifier():
        # Fast DDS holds such a lock for its own shared memory, and removes it when it is shut down.
        locks = re.findall(r"^/dev/shm/fast[a-z]+_[0-9a-f]+_el$", opened, re.MULTILINE)
        assert len(locks) == len(names) and not any(Path(lock).exists() for lock in locks)


def test_a_node_that_refuses_its_settings_ends_the_agent_with_status_2():
    graph = Graph({"sensors": {"eye": {**CAMERA, "model": "missing"}}})
    ended = subprocess.run(graph.command(), capture_output=True, text=True, timeout=PATIENCE)
    assert ended.returncode == 2 and "ready" not in ended.stdout
    assert "missing: a model is a folder" in ended.stderr
    assert "Traceback" not in ended.stderr
