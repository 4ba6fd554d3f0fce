import codecs
from pathlib import Path

import pytest

from system1_agent.settings import Settings, load_settings
from system1_agent.vocabulary import InputError, Mount

CONFIG = Path(__file__).parents[2] / "config"
CLEAN = """\
/**:
  ros__parameters:
    mode: assist  # for now, é
    robot:
      radius: 0.2
      braking: 1.0
    sensors:
      front: {type: range, topic: "range/front", mount: {x: -0.15}}
"""
BARE = "\n".join(line[4:] for line in CLEAN.splitlines()[2:])


def load(tmp_path, content):
    file = tmp_path / "robot.yaml"
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_settings(file)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        BARE,
        codecs.BOM_UTF8 + CLEAN.encode(),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("  ", "\t"),
        CLEAN.replace("    ", "\t"),
        CLEAN.replace(": ", ":\t"),
        CLEAN.replace(" ", "\u00a0"),
        CLEAN.replace('"range/front"', "\u201crange/front\u201d").replace("-0", "\u22120"),
        CLEAN.replace("1.0", "1").replace("0.2", "2e-1"),
        CLEAN.replace("0.2", '"0.2"').replace("assist", "Assist"),
        CLEAN.replace("/**", "arbiter"),
        CLEAN.replace("robot:\n      radius", "robot.radius").replace("  braking", "robot.braking"),
        f"{BARE.partition('sensors')[0]}sensors.front.type: range\n"
        "sensors.front.topic: range/front\nsensors.front.mount.x: -0.15",
        f"---\n{CLEAN}\n\n",
    ],
    ids=range(18),
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, content):
    settings = load(tmp_path, content)
    assert (settings.mode, settings.robot.radius, settings.robot.braking) == ("assist", 0.2, 1.0)
    assert settings.sensors["front"].topic == "range/front"
    assert settings.sensors["front"].mount == Mount(x=-0.15)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("radius", "radious", "robot.radious is not a setting; did you mean radius?"),
        ("sensors", "sensor", "did you mean sensors?"),
        ("ros__", "ros_", "did you mean ros__parameters?"),
        ("0.2", "-0.2", "robot.radius must be at least 0.01, not -0.2"),
        ("0.2", "20 cm", "robot.radius must be a number"),
        ("0.2", "0,2", "robot.radius must be a number"),
        ("0.2", ".nan", "robot.radius must be a number"),
        ("0.2", "yes", "robot.radius must be a number"),
        ("assist", "asist", "did you mean assist?"),
        ("type: range", "type: sonar", "sensors.front.type cannot be 'sonar'"),
        ("type: range, ", "", "sensors.front.type is missing"),
        ('topic: "range/front", ', "", "sensors.front.topic is missing"),
        ("range/front", "range front", "sensors.front.topic must be a ROS name"),
        ("x: -0.15", "yaw: 45", "mount.yaw is in radians: for 45 degrees write 0.785"),
        ("x: -0.15", "pitch: 0.5", "mount.z must give the height"),
        ("braking", "radius", "line 6: radius is given twice"),
        ("      braking", "\t\t\t\t\tbraking", "line 6 is indented with a tab"),
        ("      braking", "     braking", "line 6: not valid YAML"),
        ("    sensors", "sensors", "sensors stands outside /**"),
        ("braking: 1.0", "drive: car_like", "a car_like robot cannot"),
        ("braking: 1.0", "footprint: [1, 1, -1, -1, -1, 1, 1, -1]", "footprint crosses itself"),
        ("braking: 1.0", "footprint: [1, 1, 2, 1, 2, 2]", "must surround the robot's centre"),
        ("braking: 1.0", "footprint: [1, 1, 2]", "3 to 32 corners"),
        ("mode: assist", "rules: {a: {label: x, consequence: cap}}", "rules.a.speed is missing"),
        ("mode: assist", "rules: {a: {state: strat, consequence: stop}}", "did you mean start?"),
        (CLEAN, "", "sensors is missing"),
        (CLEAN, "- 1", "the file must hold `name: value` pairs"),
        (CLEAN, "\0\1\2", "not valid YAML"),
        (CLEAN, "[" * 5000, "not valid YAML"),
        (CLEAN, "#" * 300_000, "larger than 256 kB"),
    ],
    ids=range(30),
)
def test_a_mistake_is_named_in_one_line(tmp_path, old, new, message):
    with pytest.raises(InputError) as error:
        load(tmp_path, CLEAN.replace(old, new))
    assert message in str(error.value)
    assert "robot.yaml" in str(error.value) and "\n" not in str(error.value)


def test_anchors_that_multiply_are_refused(tmp_path):
    levels = [f"a{n}: &a{n} {{<<: [{', '.join([f'*a{n - 1}'] * 9)}]}}" for n in range(1, 12)]
    with pytest.raises(InputError):
        load(tmp_path, "\n".join(["a0: &a0 {x: 1}", *levels]))


def test_a_footprint_may_be_pairs_or_flat(tmp_path):
    pairs = load(tmp_path, CLEAN.replace("braking: 1.0", "footprint: [[1, 0], [-1, 1], [-1, -1]]"))
    assert pairs.robot.footprint == (1, 0, -1, 1, -1, -1)


def test_paths_are_relative_to_the_file(tmp_path):
    settings = load(tmp_path, f"{BARE}\nstorage: {{directory: kept}}")
    assert settings.storage.directory == str(tmp_path / "kept")


@pytest.mark.parametrize("name", ["sonar_rover", "jetbot", "turtlebot3", "demo"])
def test_each_shipped_file_loads_and_survives_becoming_parameters(name):
    settings = load_settings(CONFIG / f"{name}.yaml")
    assert Settings.from_dict(settings.parameters()) == settings


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("&a [*a]", "an anchor is used inside itself"),
        ("&a {ros__parameters: *a}", "an anchor is used inside itself"),
        ("!!bool x", "'x' is no valid bool"),
        ("!!timestamp x", "'x' is no valid timestamp"),
        ("!!int ''", "'' is no valid int"),
        ("2026-13-45", "'2026-13-45' is no valid timestamp"),
        ("0x" + "f" * 9000, "a number has more than 100 digits"),
    ],
    ids=range(7),
)
def test_odd_yaml_is_an_error_that_names_the_line(tmp_path, value, message):
    with pytest.raises(InputError, match=f"line 2: {message}"):
        load(tmp_path, f"mode: guard\nrobot: {value}\n")
