"""The picture that habits compare as an image that RViz can show, and back."""

from array import array

from sensor_msgs.msg import Image

from ...vocabulary import GROUND_CELLS, Ground, seconds
from .messages import to_stamp

GROUND_TOPIC = "system1/ground"
_LAYOUT = {"width": GROUND_CELLS, "height": GROUND_CELLS, "step": 4 * GROUND_CELLS}


def ground_to_message(ground: Ground) -> Image:
    image = Image(encoding="rgba8", data=array("B", ground.pixels), **_LAYOUT)
    image.header.stamp, image.header.frame_id = to_stamp(ground.captured), ground.sensor
    return image


def ground_from_message(image: Image, side: float) -> Ground | None:
    """None for any other kind of image."""
    if image.encoding != "rgba8" or len(image.data) != 4 * GROUND_CELLS**2:
        return None
    return Ground(image.header.frame_id, seconds(image.header.stamp), side, bytes(image.data))
