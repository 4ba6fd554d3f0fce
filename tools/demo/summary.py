"""What Gazebo's ground truth says of a run."""

from collections.abc import Iterator, Mapping

from system1_agent.sim import outlines
from system1_agent.sim.robot import TICK
from system1_agent.sim.track import Episode
from system1_agent.sim.track.legs import NEAR

# The course's things that are there to be met, by their names in its scene.
LANDMARKS = {
    "box": "box",
    "glass": "glass pane",
    "low_object": "low object",
    "stain": "stain",
    "floor": "drop-off",
}


def summary(episode: Episode, gaps: Mapping[str, float]) -> Iterator[str]:
    truths = [truth for truth, _ in episode.moments]
    driven = sum(truth.speed for truth in truths) * TICK
    yield f"Ground truth: {driven:.1f} m driven in {truths[-1].time:.0f} s"
    yield f"  {episode.result.failure or 'no contact, no fall'}"
    for words, gap in gaps.items():
        yield f"  {words}: " + (f"came within {gap:.2f} m" if gap <= NEAR else "not met")


def least_gaps(episode: Episode) -> dict[str, float]:
    """How near the robot came to each of them."""
    body = outlines.footprint(episode.settings.robot)
    placed = [outlines.placed(body, truth.pose) for truth, _ in episode.moments]
    shapes = {words: episode.scenario.scene.outline(name) for name, words in LANDMARKS.items()}
    return {words: min(outlines.distance(at, it) for at in placed) for words, it in shapes.items()}
