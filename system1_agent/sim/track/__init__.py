"""The test track: `Agent` drives a robot in Gazebo through scenarios, scored by ground truth."""

from .episode import Episode, Guard, Result, Track
from .scenario import Scenario, load_scenario, scenario_names

__all__ = ["Episode", "Guard", "Result", "Scenario", "Track", "load_scenario", "scenario_names"]
