"""The arbiter's process, which also runs the light judges."""

from ..base.process import run_nodes
from .node import ArbiterNode

FROZEN_AFTER = 5  # s

run_nodes(
    ArbiterNode, companions=lambda node: node.judges.make_light_nodes(), frozen_after=FROZEN_AFTER
)
