"""A camera's frame as a language model gets it."""

import cv2
import numpy as np
from numpy.typing import NDArray

LONGEST_SIDE = 320
QUALITY = 80


def small_jpeg(picture: NDArray[np.uint8]) -> bytes:
    """From an RGB picture."""
    height, width = picture.shape[:2]
    scale = min(LONGEST_SIDE / max(height, width), 1.0)
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    small = cv2.cvtColor(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, QUALITY])[1].tobytes()
