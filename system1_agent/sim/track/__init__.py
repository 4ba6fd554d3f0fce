"""The test track: `Agent` drives a robot in Gazebo through scenarios, scored by ground truth."""

from .episode import Episode, Result, Track
from .scenario import Scenario, load_scenario, scenario_names

__all__ = ["Episode", "Result", "Scenario", "Track", "load_scenario", "scenario_names"]
