"""A reflex layer for small ground robots."""

from pkgutil import extend_path

__version__ = "0.2.0"

# A checkout or a pip copy must not hide the messages that colcon generates under the same name.
__path__ = extend_path(__path__, __name__)
