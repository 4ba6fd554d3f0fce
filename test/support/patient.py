"""The real nodes, for a test that is about none of their short patiences.

A loaded machine may pause any process for a second. The nodes then rightly refuse an order or drop
a picture, and the robot file has no say in that.
"""

from system1_agent.cli.main import make_parser
from system1_agent.cli.up import SUPERVISOR, supervisor_command
from system1_agent.nodes.startup.processes import ENVIRONMENT

from .graph import Graph

# In seconds. They are set in this order, and before any module that copies one is imported.
PATIENCES = {
    "vocabulary.orders.OLDEST_ORDER": 30,
    "nodes.base.intake.FREEZE": 10,
    "nodes.arbiter.command_topics.SILENT_TIME": 10,
    "nodes.judges.resting_rate.RESTS_AFTER": 3600,
}
LAUNCH = """
import importlib
for name, value in {patiences!r}.items():
    module, _, constant = name.rpartition(".")
    module = importlib.import_module("system1_agent." + module)
    assert hasattr(module, constant), name
    setattr(module, constant, value)
exit(importlib.import_module({supervisor!r}).main())
"""


class PatientGraph(Graph):
    def __init__(self, settings, patiences=None):
        super().__init__(settings)
        self._patiences = PATIENCES | (patiences or {})

    def command(self):
        """What `system1 up` would start. The supervisor forks the nodes, so they inherit all."""
        options = make_parser().parse_args(super().command()[3:])
        python, _, _, *words = supervisor_command(options)
        launch = LAUNCH.format(patiences=self._patiences, supervisor=SUPERVISOR)
        return ["env", *map("=".join, ENVIRONMENT.items()), python, "-c", launch, *words]
