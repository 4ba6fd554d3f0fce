"""Drives a small robot round a course in headless Gazebo, under the real nodes, for 80 s."""

import argparse
import io
import sys
from collections.abc import Sequence
from contextlib import ExitStack, redirect_stdout
from pathlib import Path

from system1_agent.cli.main import main as system1
from system1_agent.settings import load_settings
from system1_agent.settings.planner import PlannerSettings
from system1_agent.sim.isolation import private_graph
from system1_agent.sim.robot import load_hardware
from system1_agent.sim.ros import real_nodes
from system1_agent.sim.track import Track, load_scenario
from system1_agent.sim.track.legs import NEAR
from system1_agent.sim.track.narrator import Narrator
from system1_agent.sim.tryout import Watched
from system1_agent.vocabulary import InputError

from ..ollama_server import lacking, own_ollama
from ..second_look import sandbox_encoder
from .animation import write_animation
from .live import run_live
from .operator import StandInOperator
from .summary import least_gaps, summary
from .trace import keep_trace

ROOT = Path(__file__).resolve().parents[2]
ROBOT = ROOT / "config/demo.yaml"
COURSE = ROOT / "system1_agent/sim/track/demo_course.yaml"
NO_PLANNER: dict[str, object] = {"planner.backend": "none"}


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="./run demo", description=__doc__)
    planners = parser.add_mutually_exclusive_group()
    planners.add_argument(
        "--llm", action="store_true", help="let real models take second looks and pick skills"
    )
    planners.add_argument(
        "--no-planner", action="store_true", help="ask no Ollama: the fallback decides"
    )
    parser.add_argument("--live", action="store_true", help="run until Ctrl-C, with the live page")
    parser.add_argument(
        "--host", default="127.0.0.1", help="for the live page; 0.0.0.0 lets a phone reach it"
    )
    parser.add_argument("--seed", type=int, default=0, help="for the sensors' and motors' flaws")
    parser.add_argument(
        "--out",
        type=Path,
        default=ROOT / "out/demo.gif",
        help="the animation; the report and the trace go beside it",
    )
    options = parser.parse_args(arguments)
    if options.seed < 0:
        parser.error("--seed must be 0 or more")
    try:
        return _run(options)
    except (InputError, OSError) as error:
        print(f"demo: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


def _run(options: argparse.Namespace) -> int:
    settings = load_settings(ROBOT)
    course = load_scenario(str(COURSE), settings, options.seed)
    options.out.parent.mkdir(parents=True, exist_ok=True)
    if options.out.is_dir() or options.out.suffix.lower() != ".gif":
        raise InputError(f"--out takes a file whose name ends in .gif, not {options.out}")
    trace, report = options.out.with_suffix(".trace"), options.out.with_suffix(".html")
    with private_graph(), ExitStack() as stack:
        if options.llm:
            planner = stack.enter_context(own_ollama())
            _say("SigLIP takes the second looks. The first run downloads it.")
            planner["planner.describer"] = str(sandbox_encoder())
            _say(f"What it leaves goes to {planner['planner.model']}, which chooses at chance.")
        elif options.no_planner:
            planner = NO_PLANNER
            _say("The fallback decides the cases.")
        else:
            planner = users_planner(settings.planner)
        _say("Starting Gazebo and the nodes. The sonars hear false echoes, as real ones do.")
        if options.live:
            return run_live(ROBOT, course, {**planner, "ui.host": options.host}, options.seed, _say)
        track = stack.enter_context(Track())
        with Watched(in_real_time=False) as watched:
            nodes = watched.enter_context(real_nodes(ROBOT, planner))
            watched.guard = narrator = Narrator(watched.enter_context(StandInOperator(nodes)), _say)
            episode = track.run(course, settings, load_hardware(ROBOT), options.seed, watched)
        keep_trace(settings, trace)
    gaps = least_gaps(episode)
    _say("\n".join(["", *summary(episode, gaps)]))
    write_animation(episode, narrator.lines, options.out)
    _say(f"Animation: {options.out}")
    _say(f"Trace: {trace} (try ./run system1 replay {trace} --set robot.margin=0.2)")
    with redirect_stdout(io.StringIO()):  # its line repeats the summary
        if status := system1(["report", str(trace), "--out", str(report)]):
            return status
    _say(f"Report: {report}")
    if unmet := [words for words, gap in gaps.items() if gap > NEAR]:
        _say(f"The demo has failed, because the robot did not meet: {', '.join(unmet)}.")
    return 1 if episode.result.failure or unmet else 0


def users_planner(planner: PlannerSettings) -> dict[str, object]:
    """The settings to change: none, if the user's Ollama has the model."""
    if why := lacking(planner):
        _say(f"The fallback decides the cases: {why} (or try ./run demo --llm).")
        return NO_PLANNER
    _say(f"The planner asks {planner.model}, on your Ollama.")
    return {}


def _say(line: str) -> None:
    print(line, flush=True)


if __name__ == "__main__":
    sys.exit(main())
