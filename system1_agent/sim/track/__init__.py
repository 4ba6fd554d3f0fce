"""The test track: `Agent` drives a robot in Gazebo through scenarios, scored by ground truth."""

from .episode import Episode, Guard, Track
from .scenario import Group, Scenario, load_scenario, scenario_names

__all__ = ["Episode", "Group", "Guard", "Scenario", "Track", "load_scenario", "scenario_names"]
