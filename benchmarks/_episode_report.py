"""A picture and a log of an episode, for finding out why it went as it did."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from PIL import Image, ImageDraw

from system1_agent.sim.track.episode import Episode
from system1_agent.vocabulary import Finding, Judgment, Velocity
from tools.top_view import INK, PAPER, TopView, as_image, font

SIZE = (640, 480)


def write_debrief(episode: Episode, stem: Path) -> None:
    stem.parent.mkdir(parents=True, exist_ok=True)
    picture(episode).save(f"{stem}.png")
    Path(f"{stem}.log").write_text("\n".join([*_log(episode), ""]), encoding="utf-8")


def picture(episode: Episode) -> Image.Image:
    """The route, coloured by action, and what the sensors showed at the end."""
    scene = episode.scene_at(episode.moments[-1][0].time)
    view = TopView(scene, (truth.pose for truth, _ in episode.moments), SIZE)
    for (before, step), (after, _) in pairwise(episode.moments):
        view.extend_route(before.pose, after.pose, step.decision.action)
    newest = {each.sensor: each for _, step in episode.moments for each in step.judgments}
    image = view.with_robot(episode.settings.robot, episode.moments[-1][0].pose, newest.values())
    if episode.frames:
        seen = as_image(episode.frames[max(episode.frames)])
        seen.thumbnail((160, 120))
        image.paste(seen, (0, SIZE[1] - seen.height))
    caption = episode.result.failure or "passed"
    ImageDraw.Draw(image).text((8, 6), caption, INK, font(16), stroke_width=2, stroke_fill=PAPER)
    return image


def _log(episode: Episode) -> Iterator[str]:
    yield f"{episode.result}\n{episode.scenario}"
    said = ""
    for truth, step in episode.moments:
        time, pose, decision = f"{truth.time:7.2f}", truth.pose, step.decision
        for judgment in step.judgments:
            if judgment.sectors or judgment.label != "steady":
                yield f"{time}     {_judgment(judgment)}"
        for happening in (*step.verdicts, *step.cases, *step.events):
            yield f"{time}   {happening}"
        says = (
            f"wanted {_velocity(decision.wanted)} sent {_velocity(decision.sent)} "
            f"[{decision.rule}] {decision.manoeuvre} {decision}"
        )
        if says != said:
            yield f"{time} at {pose.x:.3f} {pose.y:.3f} {pose.yaw:.2f} v {truth.speed:.2f} {says}"
        said = says


def _velocity(velocity: Velocity) -> str:
    return f"{velocity.x:.3f} {velocity.turn:.2f}"


def _judgment(judgment: Judgment) -> str:
    sectors = " | ".join(
        f"{sector.finding} {sector.distance:.3f} ({sector.confidence:.2f})"
        if sector.finding is not Finding.UNKNOWN
        else "unknown"
        for sector in judgment.sectors
    )
    return f"{judgment.sensor}: {judgment.status} {judgment.label} {sectors}"
