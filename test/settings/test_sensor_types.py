import subprocess
import sys

from system1_agent.settings.sensor_types import BUILT_IN

HEAVY = {"cv2", "onnxruntime", "rclpy", "gz"}


def test_no_record_needs_a_library_that_the_arbiters_machine_may_lack():
    code = (
        "import sys; from system1_agent.perception.sensor_type import sensor_types; "
        "print(*sensor_types()); print(*sys.modules)"
    )
    types, modules = subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()
    assert types.split() == list(BUILT_IN)
    assert not HEAVY & set(modules.split())
