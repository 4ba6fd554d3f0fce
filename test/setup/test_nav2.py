from xml.etree import ElementTree

import pytest
import yaml
from support.heard import Robot, lidar

from system1_agent.cli.main import main
from system1_agent.settings import Settings
from system1_agent.setup.draft import draft
from system1_agent.setup.nav2 import COSTMAPS, nav2_problems
from system1_agent.setup.nav2_files import Nav2File

ROBOT = {"robot": {"radius": 0.105, "max_speed": 0.22}, "sensors": {"eye": {"type": "external"}}}
COSTMAP = """
{0}:
  {0}:
    ros__parameters:
      robot_radius: 0.1  # measured
      plugins: [obstacles, cushion]
      cushion: {{plugin: "nav2_costmap_2d::InflationLayer", inflation_radius: 0.4}}
"""
WITHOUT_MONITOR = f"""
bt_navigator:
  ros__parameters: {{global_frame: map}}
controller_server:
  ros__parameters:
    FollowPath:
      plugin: "dwb_core::DWBLocalPlanner"
      sim_time: 1.5
      max_vel_x: 0.3
      max_vel_theta: 1.0
{COSTMAP.format("local_costmap")}{COSTMAP.format("global_costmap")}
"""
NAV2 = WITHOUT_MONITOR + "collision_monitor:\n  ros__parameters: {cmd_vel_out_topic: cmd_vel}\n"


@pytest.fixture
def set_up(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path))
    (trees := tmp_path / "share/nav2_bt_navigator/behavior_trees").mkdir(parents=True)
    (trees / "navigate_to_pose_w_replanning_and_recovery.xml").write_text(
        "<root><RoundRobin><Sequence/><Spin/><Wait/><BackUp/></RoundRobin></root>"
    )
    (tmp_path / "robot.yaml").write_text(yaml.safe_dump({"/**": {"ros__parameters": ROBOT}}))

    def set_up(text, *options):
        (tmp_path / "nav2.yaml").write_text(text)
        return main(["nav2", "robot.yaml", "nav2.yaml", *options])

    return set_up


def remaps(folder):
    launch = ElementTree.parse(folder / "nav2_system1.launch.xml")
    return {each.get("from"): each.get("to") for each in launch.iter("set_remap")}


def test_the_copy_has_the_layers_the_speeds_and_the_wiring(set_up, tmp_path):
    assert set_up(NAV2, "--namespace", "robot1") == 0
    text = (tmp_path / "nav2_system1.yaml").read_text()
    copy = Nav2File(text)
    for costmap in map(copy.section, COSTMAPS):
        assert costmap["plugins"] == ["obstacles", "system1_layer", "cushion"]
        assert costmap["filters"] == ["system1_zones", "system1_inflation"]
        assert costmap["system1_inflation"] == costmap["cushion"]
        assert costmap["system1_layer"]["marks"]["topic"] == "/robot1/system1/costmap_marks"
    assert copy.section("collision_monitor")["cmd_vel_out_topic"] == "cmd_vel_in"
    assert copy.section("controller_server")["FollowPath"]["forward_prune_distance"] == 0.55
    assert remaps(tmp_path) == {"docking_server:cmd_vel": "cmd_vel_in"}
    tree = ElementTree.parse(copy.section("bt_navigator")["default_nav_to_pose_bt_xml"])
    assert [each.tag for each in tree.find("RoundRobin")] == ["Sequence", "BackUp", "Spin", "Wait"]
    assert tree.find("RoundRobin/BackUp").get("time_allowance") == "4.0"
    assert "# measured" in text and "&" not in text  # ROS reads no aliases
    assert not list(nav2_problems(Settings.from_dict(ROBOT), copy.parameters))

    assert set_up(text, "--namespace", "robot1", "--out", "again.yaml") == 0
    assert Nav2File((tmp_path / "again.yaml").read_text()).parameters == copy.parameters


@pytest.mark.parametrize(
    ("stated", "lookahead"),
    [("sim_time: 1.5", 0.33), ("lookahead_dist: 0.6", 0.33), ("lookahead_dist: 0.25", 0.25)],
)
def test_pure_pursuit_aims_no_further_than_it_drives_in_a_moment(
    set_up, tmp_path, stated, lookahead
):
    pursuit = "nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController"
    text = NAV2.replace("dwb_core::DWBLocalPlanner", pursuit).replace("sim_time: 1.5", stated)
    assert set_up(text) == 0
    copy = Nav2File((tmp_path / "nav2_system1.yaml").read_text())
    assert copy.section("controller_server")["FollowPath"]["lookahead_dist"] == lookahead


def test_without_a_monitor_every_sender_is_remapped(set_up, tmp_path):
    assert set_up(WITHOUT_MONITOR, "--to", "nav_vel") == 0
    assert list(remaps(tmp_path).values()) == ["nav_vel"] * 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "has no local_costmap"),
        ("a: [", "line 1"),
        ("a: &a {b: *a}", "nav2.yaml"),
        (NAV2.replace("[obstacles, cushion]", "3"), "must list its plugins"),
    ],
)
def test_a_bad_file_is_named_and_nothing_is_written(set_up, tmp_path, capsys, text, cause):
    assert set_up(text) == 2
    assert cause in capsys.readouterr().err and not list(tmp_path.glob("nav2_system1*"))


def test_nothing_is_overwritten(set_up, tmp_path):
    assert set_up(NAV2, "--out", "nav2.yaml") == 2
    assert (tmp_path / "nav2.yaml").read_text() == NAV2


def test_each_conflict_is_named():
    settings = Settings.from_dict({**ROBOT, "robot": {"radius": 0.15, "max_speed": 0.22}})
    said = " ".join(p.symptom for p in nav2_problems(settings, Nav2File(NAV2).parameters))
    assert "FollowPath.max_vel_x is 0.3, and robot.max_speed only 0.22" in said
    assert "global_costmap does not learn" in said and "0.050 m less far" in said
    assert "max_vel_theta" not in said


@pytest.mark.parametrize(
    ("footprint", "corners"),
    [
        ("[]", 0),
        ("[[0.2, 0.1], [-0.1, 0.1], [-0.1, -0.2]", 0),
        ("[[0.2, 0.1], [-0.1, 0.1], [-0.1, -0.1], [0.2, -0.1]]", 4),
    ],
)
def test_init_takes_the_body_and_the_speeds_from_nav2(footprint, corners):
    heard = Robot().play("scan", lidar())
    heard.nav2 = Nav2File(NAV2).parameters
    heard.nav2[COSTMAPS[0]]["footprint"] = footprint
    robot = draft(heard).settings.robot
    assert (len(robot.corners), robot.max_speed, robot.max_turn_rate) == (corners, 0.3, 1.0)
    assert corners or robot.radius == 0.1
    assert draft(heard, radius=0.2).settings.robot.half_width == 0.2
