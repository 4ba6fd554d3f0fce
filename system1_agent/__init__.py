"""A reflex layer for small ground robots."""

from pkgutil import extend_path

# A checkout or a pip copy must not hide the messages that colcon generates under the same name.
__path__ = extend_path(__path__, __name__)
