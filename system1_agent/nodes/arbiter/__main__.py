"""The arbiter's process, which also runs the light judges."""

from ..base.process import run_nodes
from ..judges.light_judge import light_judges
from .node import FROZEN_AFTER, ArbiterNode

run_nodes(
    ArbiterNode,
    companions=lambda arbiter: light_judges(arbiter.settings, arbiter.take_judgment),
    frozen_after=FROZEN_AFTER,
)
