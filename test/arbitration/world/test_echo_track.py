import cmath

import numpy as np
import pytest
from support.scene import START, Scene, free, obstacle, rounded, spots

HALF, RIM = 0.25, 0.15  # of the beam, and where the sonar sits
LEFT, RIGHT = 1, -1
POST = (0.46, 0.44, 0.42, 0.40)  # as the robot comes 2 cm nearer each time


class Sonar:
    """It sits on the rim, and the robot drives the way that it looks."""

    def __init__(self, bearing=0.0, near=0.0, error=0.0):
        self.scene, self.bearing, self.near, self.driven = Scene(), bearing, near, 0.0
        self.error = error

    def hear(self, distance=None, step=0.02, *, yaw=0.0, name="sonar", aside=0.0, **options):
        self.driven += step
        self.scene.go(cmath.rect(self.driven, self.bearing), yaw)
        is_new, side = options.pop("is_new", False), options.pop("side", 0)
        beam = (free(4.0) if distance is None else obstacle(distance))._replace(
            bearing=self.bearing, width=2 * HALF, near=self.near
        )
        mount = cmath.rect(RIM, self.bearing)
        seen = self.scene.observe(name, beam, x=mount.real, y=mount.imag + aside, **options)
        arcs = seen.hazards(seen.sectors)
        arcs = [arc.only(side * seen.pose.to_robot(arc.points).imag >= 0) for arc in arcs]
        return self.scene.map.echoes.follow(seen, arcs, self.error, is_new=is_new)

    def follow(self, distances, step=0.02, **options):
        for each in distances:
            self.hear(each, step, **options)
        return self


def sides(lost):
    """Those of the start's line on which it may be hidden."""
    return set(np.sign(START.to_robot(lost.hidden.points).imag)) if lost.hidden else set()


@pytest.mark.parametrize("bearing", [0.0, 1.0, -2.0])
def test_a_post_that_leaves_the_beam_lies_8_mm_beyond_either_edge(bearing):
    lost = Sonar(bearing).follow(POST).hear()
    last_at = cmath.rect(0.08 + RIM, bearing)
    edges = [last_at + cmath.rect(0.4, bearing + side * 0.27) for side in (LEFT, RIGHT)]
    assert spots(lost.hidden.points) == rounded(*edges)
    assert not lost.is_taken_away


@pytest.mark.parametrize("bearing", [0.0, 1.0])
@pytest.mark.parametrize(
    ("distances", "is_post"),
    [
        (POST[1:], False),  # heard too seldom
        ((0.90, 0.88, 0.86, 0.84), True),
        ((0.92, 0.90, 0.88, 0.86), False),  # it leaves the beam clear of the robot's way
        ((0.416, 0.40, 0.40, 0.40), True),
        ((0.414, 0.40, 0.40, 0.40), False),  # it drew away while the robot drove 6 cm
        ((0.70, 0.68, 0.57, 0.55), True),
        ((0.70, 0.68, 0.55, 0.53), False),  # the last two are of another thing
        ((0.46, 0.44, None, 0.42, 0.40), False),
    ],
)
def test_only_a_near_thing_that_stood_still_for_four_echoes_is_a_post(bearing, distances, is_post):
    assert bool(sides(Sonar(bearing).follow(distances).hear())) == is_post


def test_a_repeated_judgment_is_no_further_echo():
    assert not Sonar().follow(POST[1:]).follow([0.4], 0.0, after=0.0).hear().hidden


@pytest.mark.parametrize(("then", "has_left"), [(0.449, False), (0.451, True)])
def test_an_echo_from_5_cm_further_is_another_things(then, has_left):
    assert bool(Sonar().follow(POST).hear(then).hidden) == has_left


@pytest.mark.parametrize(("first", "is_post"), [(0.61, True), (0.59, False)])
def test_what_turns_up_near_by_on_free_ground_has_walked_there(first, is_post):
    sonar = Sonar().follow([first, 0.57, 0.55, 0.53], is_new=True)
    assert bool(sonar.hear().hidden) == is_post


@pytest.mark.parametrize(
    ("step", "yaw", "expected"),
    [(0, 0, {LEFT, RIGHT}), (0, 0.03, {RIGHT}), (0, -0.03, {LEFT}), (-0.01, 0, set())],
)
def test_it_leaves_by_the_edges_across_which_the_motion_carries_it(step, yaw, expected):
    assert sides(Sonar().follow(POST).hear(None, step, yaw=yaw)) == expected


@pytest.mark.parametrize(("was_at", "expected"), [(0.06, {LEFT}), (-0.06, {RIGHT}), (0.04, set())])
def test_a_turn_that_has_just_ended_may_still_carry_it_out(was_at, expected):
    sonar = Sonar().follow([0.4], 0.0, yaw=was_at).follow([0.4] * 3, 0.0)
    assert sides(sonar.hear(None, -0.01)) == expected


@pytest.mark.parametrize("side", [LEFT, RIGHT])
def test_it_cannot_leave_by_an_edge_that_was_seen_free(side):
    assert sides(Sonar().follow(POST, side=side).hear()) == {side}


def test_a_post_that_touched_the_sonar_is_still_right_there():
    lost = Sonar().follow([0.06, 0.04, 0.02, 0.0]).hear()
    assert np.abs(START.to_robot(lost.hidden.points) - 0.08 - RIM) == pytest.approx(
        [0, 0], abs=0.02
    )


@pytest.mark.parametrize(
    ("distances", "then", "is_taken_away"),
    [
        ([0.4, 0.4], None, True),
        ([0.4], None, False),
        ([0.4, 0.4], 0.53, True),
        ([0.4, 0.4], 0.51, False),
    ],
)
def test_an_echo_that_ends_while_the_robot_stands_was_taken_away(distances, then, is_taken_away):
    assert Sonar().follow(distances, 0.0).hear(then, 0.0) == (None, is_taken_away)


@pytest.mark.parametrize(("rest", "is_taken_away"), [(0.24, False), (0.26, True)])
def test_the_robot_stands_only_after_a_quarter_of_a_second_at_rest(rest, is_taken_away):
    lost = Sonar().follow(POST).follow([0.4], 0.0, after=rest).hear(None, 0.0)
    assert (lost.is_taken_away, bool(lost.hidden)) == (is_taken_away, not is_taken_away)


@pytest.mark.parametrize("bearing", [0.0, 1.0])
@pytest.mark.parametrize(
    ("near", "last", "step", "is_inside"),
    [(0.3, 0.36, 0.021, True), (0.3, 0.36, 0.019, False), (0.05, 0.06, 0.02, False)],
)
def test_a_thing_that_enters_the_blind_zone_is_anywhere_on_its_last_arc(
    bearing, near, last, step, is_inside
):
    lost = Sonar(bearing, near).follow([last + 0.02, last]).hear(None, step)
    assert bool(lost.hidden) == is_inside
    if is_inside:
        from_sonar = START.to_robot(lost.hidden.points) - cmath.rect(0.04 + RIM, bearing)
        assert np.abs(from_sonar) == pytest.approx(last)
        assert np.ptp(np.angle(from_sonar)) == pytest.approx(2 * HALF)


def test_a_thing_that_is_too_close_to_measure_is_where_it_was_last_heard():
    lost = Sonar(near=0.3).follow([0.35, 0.33, 0.0, 0.0]).hear()
    assert np.abs(START.to_robot(lost.hidden.points) - 0.04 - RIM) == pytest.approx(0.33)


@pytest.mark.parametrize(
    ("distance", "other", "is_wide"),
    [
        (0.39, {}, True),
        (0.41, {}, False),
        (0.3, {"further": 0.049}, True),
        (0.3, {"further": 0.051}, False),
        (0.3, {"further": -0.051}, False),
        (0.3, {"earlier": 0.19}, True),
        (0.3, {"earlier": 0.21}, False),
        (0.3, {"earlier": -0.21}, False),
        (0.3, {"aside": 0.26}, True),
        (0.3, {"aside": 0.28}, False),
    ],
)
def test_what_two_sonars_hear_side_by_side_is_no_post(distance, other, is_wide):
    sonar = Sonar().follow([distance + 0.06, distance + 0.04, distance + 0.02])
    sonar.hear(
        distance + other.get("further", 0.0),
        name="sonar2",
        aside=other.get("aside", 0.0),
        captured=sonar.scene.now + 0.2 - other.get("earlier", 0.0),
    )
    assert bool(sonar.follow([distance], 0.0).hear().hidden) != is_wide


@pytest.mark.parametrize(("driven", "is_wide"), [(0.09, True), (0.11, False)])
def test_a_thing_counts_as_wide_for_10_cm_of_travel(driven, is_wide):
    sonar = Sonar().follow([0.37, 0.37], 0.0).follow([0.37], 0.0, name="sonar2")
    sonar.follow([0.37], 0.0).follow([0.37 - driven], driven, after=0.3)
    assert bool(sonar.hear().hidden) != is_wide


@pytest.mark.parametrize(
    ("distances", "error", "is_corner"),
    [
        ((0.34, 0.32, 0.32, 0.32), 0.0, True),
        ((0.34, 0.32, 0.32, 0.315), 0.0, False),  # it lags by less than 3 cm
        ((0.34, 0.32, 0.32, 0.32), 0.25, False),  # the robot may have come less far
        ((0.34, 0.32, 0.30, 0.28), 0.0, False),  # it is still in the beam
        ((0.33, 0.32, 0.32, 0.32), 0.0, False),  # it has never come nearer
        ((0.40, 0.32, 0.32, 0.355), 0.0, False),  # it draws away
        ((0.72, 0.70, 0.70, 0.70), 0.0, True),
        ((0.80, 0.78, 0.78, 0.78), 0.0, False),  # the beam's edges pass the robot by
    ],
)
def test_an_echo_that_comes_no_nearer_has_a_corner_outside_the_beam(distances, error, is_corner):
    lost = Sonar(error=error).follow(distances[:-1]).hear(distances[-1])
    assert sides(lost) == ({LEFT, RIGHT} if is_corner else set())


@pytest.mark.parametrize(("then", "is_taken_away"), [(0.39, False), (0.41, True)])
def test_a_corner_has_gone_if_its_echo_draws_away_while_the_robot_stands(then, is_taken_away):
    sonar = Sonar().follow((0.34, 0.32, 0.32, 0.32)).follow([0.34], 0.0)
    assert sonar.hear(then, 0.0) == (None, is_taken_away)
    assert len(sonar.scene.map.echoes.corners("sonar")) == (0 if is_taken_away else 2)


@pytest.mark.parametrize(
    ("bearing", "yaw", "is_corner"),
    [(0.4, 0.0, True), (0.0, 0.04, True), (0.0, 0.06, False), (0.0, -0.06, False)],
)
def test_only_an_advance_along_the_beam_shows_a_corner(bearing, yaw, is_corner):
    lost = Sonar(bearing).follow((0.24, 0.22, 0.22)).hear(0.22, yaw=yaw)
    assert bool(sides(lost)) == is_corner


def test_an_echo_that_draws_away_bit_by_bit_has_no_corner():
    sonar = Sonar().follow((0.50, 0.40, 0.32, 0.32, 0.34))
    assert not sides(sonar.hear(0.36)) and not sides(sonar.hear(0.38))
