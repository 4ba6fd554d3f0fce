"""The words of the design, as frozen dataclasses. Every other part speaks in them."""

from .cases import Attempt, Case, Outcome, Verdict
from .decisions import Decision, Event, Step
from .errors import InputError
from .frames import Mark, MarkedFrame
from .geometry import Mount, Pose, Velocity, wrap
from .ground import GROUND_CELLS, Ground
from .inputs import (
    Battery,
    Change,
    Command,
    Docking,
    EmergencyStop,
    Handover,
    Input,
    KeepOut,
    KeptHazard,
    Odometry,
    Override,
    Release,
    Reset,
    Restore,
    Startup,
    WiringFault,
    WithoutZones,
)
from .judgments import Judgment, Sector
from .orders import Move, Order, Report
from .readings import (
    BaseHazardsReading,
    BumperReading,
    CloudReading,
    Detection,
    DetectionsReading,
    FeaturesReading,
    ImageReading,
    ImuReading,
    RangeReading,
    Reading,
    ScanReading,
    seconds,
)
from .setup import Entry, Problem, warning
from .topic_sample import Endpoint, TopicSample
from .words import (
    Action,
    Authority,
    CaseKind,
    Decider,
    Finding,
    HabitAnswer,
    Hold,
    Mode,
    Motion,
    Sense,
    Sequel,
    Skill,
    Status,
    Word,
)
