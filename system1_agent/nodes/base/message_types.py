"""Finds a message's class by the name that the ROS graph gives it."""

import importlib

from ...ros_data.conversion import battery_topic
from ...settings import Settings


def message_type(name: str) -> type | None:
    """None if its package is not installed here."""
    module, _, kind = name.rpartition("/")
    try:
        found: type = getattr(importlib.import_module(module.replace("/", ".")), kind)
    except (ImportError, AttributeError, ValueError):
        return None
    return found


def battery_source(settings: Settings) -> tuple[type, str]:
    """The class of the battery's messages, and their topic."""
    name, topic = battery_topic(settings.battery)
    kind = message_type(name)
    assert kind
    return kind, topic
