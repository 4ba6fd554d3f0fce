"""The arbiter's process."""

from ..base.agent_node import run_nodes
from .node import FROZEN_AFTER, ArbiterNode

run_nodes(ArbiterNode, frozen_after=FROZEN_AFTER)
