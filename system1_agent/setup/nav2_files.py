"""Makes the files with which Nav2 works together with the arbiter, from the user's own."""

from __future__ import annotations

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.sax.saxutils import quoteattr

from ruamel.yaml import YAML

from ..settings import Settings
from ..settings.fields import dotted
from ..vocabulary import InputError
from .nav2 import CONTROLLER, COSTMAPS, LAYER, NODES, Parameters, too_fast

FILTER, INFLATION = "system1_zones", "system1_inflation"
TREE = "default_nav_to_pose_bt_xml"
BRINGUP = "$(find-pkg-share nav2_bringup)/launch/bringup_launch.py"
PRUNE, PLAN_AHEAD = "forward_prune_distance", 1.67  # times the length of its trajectories
DWB, PURSUIT = "dwb_core::DWBLocalPlanner", "RegulatedPurePursuitController"
LOOKAHEAD, LOOKAHEAD_TIME, LEAST_LOOKAHEAD = "lookahead_dist", 1.5, 0.3  # its own, when it scales
REACH = 3.0  # m, that of system1/clearing


class Nav2File:
    def __init__(self, text: str) -> None:
        self._yaml = YAML()
        self._yaml.preserve_quotes, self._yaml.width = True, 4096
        self._yaml.allow_duplicate_keys = True  # as ROS does
        self._document = self._yaml.load(text)
        self._sections = dict(_sections(self._document))
        for node in NODES:
            if not self.section(node):
                raise InputError(f"it has no {node}, so it is not Nav2's parameter file")

    def section(self, node: str) -> Any:
        """Under whatever namespace. Empty if it is not there."""
        return next((s for name, s in self._sections.items() if name.endswith(f"/{node}")), {})

    @property
    def parameters(self) -> Parameters:
        return {node: dotted(self.section(node)) for node in NODES}

    @property
    def text(self) -> str:
        self._yaml.dump(self._document, written := io.StringIO())
        return written.getvalue()

    def adapt(self, settings: Settings, namespace: str, commands: str) -> Iterator[str]:
        """Tells each change. A robot that is slower than Nav2 expects would lag behind its plan."""
        # Nav2 spelt plugins with a slash up to Iron, and Humble's layers cannot spare the unknown.
        planners = dotted(self.section("planner_server"))
        is_old = any("/" in str(v) for name, v in planners.items() if name.endswith(".plugin"))
        for node in COSTMAPS:
            _add_layers(self.section(node), node, f"{namespace}/system1", is_old)
        yield "Both costmaps get the hazards and the keep-out zones."
        for value, name, key in too_fast(settings.robot, self.parameters):
            section, (plugin, _, own) = self.section(CONTROLLER), name.partition(".")
            place, own = (section, name) if name in section else (section[plugin], own)
            place[own] = float(getattr(settings.robot, key))
            yield f"{name} falls from {value:g} to {place[own]:g}, which is robot.{key}."
        yield from _shorten_aims(self.section(CONTROLLER), settings.robot.max_speed)
        monitor = self.section("collision_monitor")
        sent = str(monitor.get("cmd_vel_out_topic", "cmd_vel"))
        if monitor and sent.lstrip("/") in ("cmd_vel", settings.topics.cmd_vel.lstrip("/")):
            sent = monitor["cmd_vel_out_topic"] = commands  # so that it cannot soften a stop
        yield f"Nav2's commands go to {sent if monitor else commands}."

    def launch_text(self, parameters: Path, commands: str) -> str:
        """No parameter names these topics."""
        direct = ["docking_server:cmd_vel"]
        if not self.section("collision_monitor"):
            direct += ["velocity_smoother:cmd_vel_smoothed", "behavior_server:cmd_vel"]
        lines = [
            f'<arg name="bringup" default="{BRINGUP}"/>',
            *(f'<set_remap from="{each}" to={quoteattr(commands)}/>' for each in direct),
            '<include file="$(var bringup)">',
            f'  <arg name="params_file" value={quoteattr(str(parameters))}/>',
            "</include>",
        ]
        return "\n  ".join(["<launch>", *lines]) + "\n</launch>\n"


def backing_up_first(tree: Path) -> str:
    """The behaviour tree, with BackUp before Spin. After a spin, unseen floor lies behind."""
    root = ElementTree.parse(tree).getroot()
    for parent in root.iter("RoundRobin"):
        spin, back_up = parent.find("Spin"), parent.find("BackUp")
        if spin is not None and back_up is not None:
            parent.remove(back_up)
            parent.insert(list(parent).index(spin), back_up)
            back_up.attrib.setdefault("time_allowance", "4.0")  # s; a refusal would cost it 10
    return ElementTree.tostring(root, "unicode") + "\n"


def _shorten_aims(controllers: Any, speed: float) -> Iterator[str]:
    """A controller that aims far along the plan will not go sideways round a mark close by."""
    for name, own in controllers.items():
        plugin = str(own.get("plugin")) if isinstance(own, dict) else ""
        if plugin == DWB and PRUNE not in own and isinstance(own.get("sim_time", 1.7), float):
            own[PRUNE] = min(round(PLAN_AHEAD * own.get("sim_time", 1.7) * speed, 2), 2.0)
            yield f"{name}.{PRUNE} is {own[PRUNE]:g}, so that DWB follows a sharp detour."
        if plugin.endswith(PURSUIT) and isinstance(ahead := own.get(LOOKAHEAD, 0.6), float):
            own[LOOKAHEAD] = min(ahead, max(round(LOOKAHEAD_TIME * speed, 2), LEAST_LOOKAHEAD))
            if own[LOOKAHEAD] < ahead:
                yield f"{name}.{LOOKAHEAD} falls to {own[LOOKAHEAD]:g}, to follow a sharp detour."


def _add_layers(costmap: Any, node: str, topics: str, is_old: bool) -> None:
    plugins, filters = costmap.get("plugins"), costmap.get("filters") or []
    if not (isinstance(plugins, list) and isinstance(filters, list)):
        raise InputError(f"its {node} must list its plugins")
    known = dotted(costmap)
    inflating = [name for name in plugins if "Inflation" in str(known.get(f"{name}.plugin"))]
    if LAYER not in plugins:
        plugins.insert(plugins.index(inflating[0]) if inflating else len(plugins), LAYER)
    cloud = {"data_type": "PointCloud2", "max_obstacle_height": 2.0}
    costmap[LAYER] = {
        "plugin": "nav2_costmap_2d::ObstacleLayer",
        "combination_method": 1 if is_old else 2,  # so that unknown cells stay unknown
        "observation_sources": "marks clearing",
        "marks": {**cloud, "topic": f"{topics}/costmap_marks", "obstacle_max_range": REACH},
        "clearing": {
            **cloud,
            "topic": f"{topics}/clearing",
            "marking": False,
            "clearing": True,
            "raytrace_max_range": REACH,
        },
    }
    # Filters run after all plugins, so a zone is inflated only by a layer among them.
    costmap["filters"] = [*(f for f in filters if f not in (FILTER, INFLATION)), FILTER, INFLATION]
    costmap[FILTER] = {
        "plugin": "nav2_costmap_2d::KeepoutFilter",
        "filter_info_topic": f"{topics}/costmap_filter_info",
    }
    costmap[INFLATION] = {"plugin": "nav2_costmap_2d::InflationLayer"} | {
        name.partition(".")[2]: value
        for name, value in known.items()
        if name.partition(".")[0] in inflating[:1]
    }


def _sections(tree: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in tree.items() if isinstance(tree, dict) else ():
        if key == "ros__parameters" and isinstance(value, dict):
            yield path, value
        else:
            yield from _sections(value, f"{path}/{str(key).strip('/')}")
