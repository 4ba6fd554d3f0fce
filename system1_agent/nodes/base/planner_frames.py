"""Which camera the planner sees, and the topic on which the camera judge hands its frames on.

The escalation server never listens to a camera itself. Frames that were sent to a killed reader can
fill the driver's shared memory, so losing System 2 could then blind the camera judge.
"""

from ...perception.camera.settings import CameraSettings
from ...settings import Settings
from ...settings.planner import Backend, PlannerSettings
from ...vocabulary import Sense

FRAME_TOPIC = "system1/frame"
FRAME_SERVICE = "system1/judged_frame"
FRAME_PERIOD = 0.2


def may_send_frames(planner: PlannerSettings) -> bool:
    """To the planner's node. That decides in turn whether its model may have them."""
    return planner.is_used and (planner.runs_here or planner.send_frames)


def shown_camera(settings: Settings) -> str | None:
    """The first that guards, or else the first; none unless a planner may get its frames."""
    planner, sensors = settings.planner, settings.sensors
    if planner.backend == Backend.NONE or not may_send_frames(planner):
        return None
    cameras = [name for name, sensor in sensors.items() if isinstance(sensor, CameraSettings)]
    return min(cameras, key=lambda name: sensors[name].sense is not Sense.VISION, default=None)
