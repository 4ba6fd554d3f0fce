"""One robot's settings, whole."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..vocabulary import InputError, Mode
from .fields import REQUIRED, build, dotted, plain, setting, suggestion
from .missions import DockSettings, MissionSettings, PlaceSettings
from .operator import McpSettings, UiSettings, VoiceSettings
from .planner import PlannerSettings
from .robot import CmdVelSettings, DriveType, RobotSettings, TopicSettings
from .rules import (
    START_STATE,
    BatterySettings,
    ConfidenceSettings,
    EstopSettings,
    InferenceSettings,
    JoltSettings,
    MemorySettings,
    OverrideSettings,
    RepeatSettings,
    StuckSettings,
    UserRule,
    UserState,
)
from .sensor import SensorSettings
from .sensor_types import SENSOR_TYPES
from .storage import HabitSettings, StorageSettings

_CHANGEABLE = re.compile(
    r"mode|cmd_vel\.timeout|robot\.(?!base_frame|wheelbase|height|max_step|max_slope)\w+"
    r"|sensors\.\w+\.(authority|required|model)"
    r"|(confidence|inferences|memory|estop|override|impacts|near_misses|jolts|stuck)\.\w+"
    r"|battery\.(?!volt)\w+"
)


@dataclass(frozen=True, kw_only=True)
class Settings:
    mode: Mode = setting(Mode.GUARD, "how much the arbiter may do")
    use_sim_time: bool = setting(False, "whether the nodes follow `/clock`")
    autostart: bool = setting(True, "false leaves the nodes for a lifecycle manager to activate")
    robot: RobotSettings = setting(RobotSettings(), "the body and the motors")
    cmd_vel: CmdVelSettings = setting(CmdVelSettings(), "the commands that come in and go out")
    topics: TopicSettings = setting(
        TopicSettings(), "this robot's names for the usual topics; a remapping overrides them"
    )
    sensors: Mapping[str, SensorSettings] = setting(
        REQUIRED, "the sensors, by name", kinds=SENSOR_TYPES
    )
    planner: PlannerSettings = setting(
        PlannerSettings(backend="none"), "the language model that answers cases and runs missions"
    )
    missions: MissionSettings = setting(MissionSettings(), "missions and the operator's words")
    places: PlaceSettings = setting(PlaceSettings(), "named places and keep-out zones")
    dock: DockSettings = setting(DockSettings(), "the dock")
    ui: UiSettings = setting(UiSettings(), "the live page")
    voice: VoiceSettings = setting(VoiceSettings(), "spoken commands")
    mcp: McpSettings = setting(McpSettings(), "a language-model agent that is connected over MCP")
    habits: HabitSettings = setting(HabitSettings(), "verdicts that are used without asking")
    confidence: ConfidenceSettings = setting(ConfidenceSettings(), "how confident a judge must be")
    inferences: InferenceSettings = setting(
        InferenceSettings(), "what it concludes, and does not measure"
    )
    memory: MemorySettings = setting(MemorySettings(), "hazards that are out of view")
    estop: EstopSettings = setting(EstopSettings(), "the emergency stop")
    override: OverrideSettings = setting(
        OverrideSettings(), "pushing something, or driving a damaged robot home"
    )
    impacts: RepeatSettings = setting(RepeatSettings(), "impacts")
    near_misses: RepeatSettings = setting(RepeatSettings(), "emergency brakings")
    jolts: JoltSettings = setting(JoltSettings(), "hard accelerations")
    battery: BatterySettings = setting(BatterySettings(), "a low battery")
    stuck: StuckSettings = setting(StuckSettings(), "being stuck")
    rules: Mapping[str, UserRule] = setting({}, "your own rules, by name")
    states: Mapping[str, UserState] = setting({}, "time limits of your states, by name")
    storage: StorageSettings = setting(StorageSettings(), "what is kept on disk")

    def __post_init__(self) -> None:
        if not self.sensors:
            raise InputError("sensors is empty: a guard needs at least one")
        if self.robot.drive is DriveType.CAR_LIKE and self.mode.steers:
            raise InputError(f"mode {self.mode} turns on the spot, which a car_like robot cannot")
        is_car = self.robot.drive is DriveType.CAR_LIKE and self.robot.wheelbase
        if "ackermann" in (self.cmd_vel.input, self.cmd_vel.output) and not is_car:
            raise InputError("ackermann commands need robot.drive: car_like, and robot.wheelbase")
        reachable = {START_STATE, *(rule.next_state for rule in self.rules.values())}
        reachable |= {state.next_state for state in self.states.values()}
        states = sorted(reachable - {""})
        for name, rule in self.rules.items():
            if rule.sensor and rule.sensor not in self.sensors:
                hint = suggestion(rule.sensor, self.sensors)
                raise InputError(f"rules.{name}.sensor: there is no sensor {rule.sensor}{hint}")
            if rule.state and rule.state not in states:
                hint = suggestion(rule.state, states)
                raise InputError(f"rules.{name}.state: nothing leads to {rule.state}{hint}")
        for name in self.states:
            if name not in states:
                raise InputError(f"states.{name}: nothing leads to it{suggestion(name, states)}")

    @classmethod
    def from_dict(cls, data: object) -> Settings:
        """From what stands under `ros__parameters`. Raises InputError, naming the mistake."""
        return build(cls, data)

    def to_dict(self) -> dict[str, Any]:
        return dict(plain(self))

    def parameters(self) -> dict[str, Any]:
        """Every value by its dotted name."""
        return dotted(self.to_dict())

    def changed(self, values: Mapping[str, object]) -> Settings:
        """A copy with other values for these dotted names, checked as a whole."""
        replaced = tuple(f"{name}." for name in values)
        kept = {key: old for key, old in self.parameters().items() if not key.startswith(replaced)}
        return self.from_dict({**kept, **values})

    def changed_while_running(self, values: Mapping[str, object]) -> Settings:
        """The same, but refuses what only a restart can change."""
        changed = self.changed(values)
        before, after = self.parameters(), changed.parameters()
        for name in sorted(before.keys() | after.keys()):
            if before.get(name) != after.get(name) and not is_changeable(name):
                raise InputError(f"{name} cannot change while running; edit the robot file")
        return changed


def is_changeable(name: str) -> bool:
    """Whether the setting of this dotted name can change while the robot runs."""
    return bool(_CHANGEABLE.fullmatch(name))
