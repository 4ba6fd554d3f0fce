"""Worlds as Gazebo, Gazebo Classic and editors save them."""

from xml.etree import ElementTree

import pytest

from system1_agent.sim.world import load_world
from system1_agent.vocabulary import InputError

SHAPE = "<geometry><box><size>1 1 1</size></box></geometry>"
WALL = (
    '<model name="wall"><static>true</static><pose frame="">1 0 0 0 0 0</pose><link name="link">'
    f'<collision name="c">{SHAPE}</collision><visual name="v">{SHAPE}</visual></link></model>'
)


def sdf(contents):
    return f'<?xml version="1.0"?>\n<sdf version="1.6">\n<world name="w">{contents}</world></sdf>'


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (file := tmp_path / "room.sdf").write_bytes(text.encode(encoding))
        return load_world(file)

    return load


def parts(world):
    return {part.get("name"): part for part in ElementTree.fromstring(f"<w>{world.contents}</w>")}


def test_only_the_scenery_is_kept_and_the_usual_includes_need_no_database(load):
    world = load(
        sdf(
            '<physics name="p"/><plugin name="x" filename="x"/><gui/>'
            "<include><uri>model://sun</uri></include>"
            "<include><uri>https://fuel.gazebosim.org/1.0/OpenRobotics/models/Ground Plane</uri>"
            f"</include>{WALL}"
        )
    )
    assert list(parts(world)) == ["sun", "ground_plane", "wall"]


def test_a_model_stands_where_classic_saved_it(load):
    state = '<state><model name="wall"><pose frame="">3 4 0 0 0 0</pose></model></state>'
    (pose,) = parts(load(sdf(WALL + state)))["wall"].findall("pose")
    assert (pose.text, pose.attrib) == ("3 4 0 0 0 0", {})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_it_reads_as_editors_save_it(load, encoding):
    untidy = "\r\n" + sdf(f"<!-- Küche -- Süd -->{WALL}").replace("\n", "\r\n")
    assert load(untidy, encoding).contents == load(sdf(WALL)).contents


def test_a_model_is_found_beside_the_world(load, tmp_path):
    (sofa := tmp_path / "models/sofa").mkdir(parents=True)
    assert f"<uri>{sofa}</uri>" in load(sdf("<include><uri>model://sofa</uri></include>")).contents


def test_it_warns_of_what_no_sensor_can_find(load):
    unseen = WALL.replace(f'<visual name="v">{SHAPE}</visual>', "")
    assert load(sdf(unseen)).notes == ("no sensor finds what has no <visual>: wall",)


def test_what_gazebo_cannot_read_is_no_empty_world(load):
    world = load(sdf(WALL.replace("1 0 0 0 0 0", "1 zero 0")))
    with pytest.raises(InputError, match=r"value \[1 zero 0\] for key \[pose\]"), world.started():
        pass


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not valid XML"),
        (sdf("<model>"), "mismatched tag: line 3"),
        (f"<sdf>{WALL}</sdf>", "must hold one <world> in <sdf>, and holds 0"),
        (sdf(""), "has no model"),
        (sdf(WALL * 2), "two things called wall"),
        (sdf(WALL.replace("wall", "robot")), "the simulated robot's name"),
        (sdf("<include><uri>model://sofa</uri></include>"), "model://sofa is neither beside it"),
        (sdf("<xacro:wall/>"), "run xacro"),
        ('<!DOCTYPE sdf [<!ENTITY a "b">]><sdf/>', "entities"),
    ],
)
def test_a_mistake_is_named_with_its_file(load, text, cause):
    with pytest.raises(InputError, match=rf"room\.sdf: .*{cause}"):
        load(text)
