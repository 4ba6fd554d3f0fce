import pytest
from support.track import robot

from system1_agent.sim import outlines
from system1_agent.sim.track import load_scenario, scenario_names
from system1_agent.vocabulary import InputError

LEGS = "summary: s\nlegs: {go: {goal: cross, x: 1, speed: 0.2}}\n"
BOMB = "a0: &a0 {x: 1}\n" + "".join(
    f"a{n}: &a{n} {{{', '.join(f'k{k}: *a{n - 1}' for k in range(30))}}}\n" for n in range(1, 7)
)


@pytest.mark.parametrize("name", scenario_names())
def test_each_seed_is_another_short_scenario(name):
    drawn = [load_scenario(name, robot("demo"), seed) for seed in (0, 1, 0)]
    assert drawn[0] == drawn[2] != drawn[1]
    assert drawn[0].time_limit <= 20


@pytest.mark.parametrize("name", ["demo", "rover"])
def test_the_doorway_is_15_cm_wider_than_the_robot_on_each_side(name):
    settings = robot(name)
    scene = load_scenario("doorway", settings, 3).scene
    opening = outlines.distance(scene.outline("left_wall"), scene.outline("right_wall"))
    assert opening == pytest.approx(2 * outlines.footprint(settings.robot).imag.max() + 0.3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "must hold `name: value` pairs"),
        ("summary: s\nlegs: {}", "legs is empty"),
        ("summary: s\nlegs: {go: {goal: stop, thing: flor}}", "did you mean floor"),
        ("summary: s\nlegs: {go: {goal: cross, take_away: box}}", "there is no box"),
        (LEGS + "start: {x: =frnt}", "start.x: frnt is not known; did you mean front"),
        (LEGS + "start: {x: =1 / 0}", "start.x: cannot work out"),
        (LEGS + "start: {x: =9 ** 9 ** 9}", "cannot work out"),
        (LEGS + "start: {x: =print(1)}", "cannot work out"),
        (LEGS + "start: {x: [.nan, 1]}", "start.x must be a number"),
        (LEGS + "start: &s {x: *s}", "an anchor is used inside itself"),
        (LEGS + BOMB, "over 20000 values"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    file = tmp_path / "mine.yaml"
    file.write_text(text)
    with pytest.raises(InputError, match=f"mine.yaml: .*{message}"):
        load_scenario(str(file), robot("demo"), 0)


def test_an_unknown_name_gets_a_suggestion():
    with pytest.raises(InputError, match="did you mean doorway"):
        load_scenario("dorway", robot("demo"), 0)
