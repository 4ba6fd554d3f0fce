from dataclasses import replace

from support.model_server import ModelServer, answer
from support.track import CONFIG, robot, run_episode

from system1_agent.sim.ros import real_nodes
from system1_agent.sim.track import load_scenario
from system1_agent.sim.track.scenario import Goal, Leg
from system1_agent.vocabulary import Mode
from tools.demo.operator import StandInOperator


def test_a_planner_that_only_asks_the_operator_does_not_end_the_demo(track):
    legs = {"away": Leg(goal=Goal.TRAVEL, least=1.5)}  # further than the object lies
    scenario = load_scenario("low_object", robot("demo"), 0)
    scenario = replace(scenario, mode=Mode.AUTO, legs=legs, time_limit=90)
    with ModelServer(answer("ask_operator")) as server:
        planner = {f"planner.{name}": value for name, value in server.settings().items()}
        with real_nodes(CONFIG / "demo.yaml", planner) as nodes, StandInOperator(nodes) as guard:
            episode = run_episode(track, "demo", scenario, guard=guard)
    assert episode.result.failure == ""
    details = [event.detail for _, step in episode.moments for event in step.events]
    assert any(detail.startswith("ask_operator, by the planner") for detail in details)
    assert "system1 tell wander" in details
