"""The arbiter's process, which also runs the light judges."""

from ..base.process import run_nodes
from .node import FROZEN_AFTER, ArbiterNode

run_nodes(ArbiterNode, companions=ArbiterNode.light_judges, frozen_after=FROZEN_AFTER)
