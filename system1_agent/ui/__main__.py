"""The live page's process."""

from .node import run

run()
