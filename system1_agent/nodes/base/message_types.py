"""Finds a message's class by the name that the ROS graph gives it."""

import importlib


def message_type(name: str) -> type | None:
    """None if its package is not installed here."""
    module, _, kind = name.rpartition("/")
    try:
        found: type = getattr(importlib.import_module(module.replace("/", ".")), kind)
    except (ImportError, AttributeError, ValueError):
        return None
    return found
