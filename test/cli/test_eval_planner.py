import base64
import json

import pytest
from support.model_server import MODEL, ModelServer, answer, dead_url, status

from system1_agent.cli.main import main
from system1_agent.learning.holdout import interval
from system1_agent.learning.planner_score import CASES_FILE, load_cases
from system1_agent.perception.camera.images import decompress
from tools.planner_cases.trials import AnswerTrial, right_answers

CASES = load_cases()


@pytest.fixture(autouse=True)
def _own_calibrations(tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_HOME", str(tmp_path))


def evaluate(server, capsys, *more):
    assert (
        main(["eval", "planner", "--url", server.settings()["url"], "--model", MODEL, *more]) == 0
    )
    return capsys.readouterr().out


def test_there_are_sixty_cases_with_frames_and_their_answers_follow_from_their_trials():
    assert len({one.background.frame for one in CASES}) >= 60
    for line, one in zip(CASES_FILE.read_text().splitlines(), CASES, strict=True):
        trials = {name: AnswerTrial(**trial) for name, trial in json.loads(line)["trials"].items()}
        assert one.right == set(right_answers(trials)) < set(one.case.answers)
        assert one.right and not one.right & one.harmful
        assert decompress(one.background.frame).shape == (120, 160, 3)


def test_a_model_that_knows_each_frame_scores_full_marks(capsys):
    known = {base64.b64encode(one.background.frame).decode(): min(one.right) for one in CASES}

    def reply(one):
        return (
            answer(known[one.body["messages"][1]["images"][0]]) if one.body.get("format") else "no"
        )

    with ModelServer(reply) as server:
        server.models[MODEL] = ["vision"]
        figures = json.loads(evaluate(server, capsys, "--json"))
    scores = figures["scores"]
    assert (figures["frames"], scores["model"]) == ("seen", {"right": 1.0, "harmful": 0.0})
    assert 0 < scores["chance"]["right"] < scores["best_constant"]["right"] < 0.8
    assert (figures["mean_prompt_tokens"], figures["mean_answer_tokens"]) == (100, 10)
    assert figures["picks_skills"] and not figures["second_look"]["sides"]["used"]


def test_a_failure_counts_as_wrong(capsys):
    with ModelServer(status(400), answer(min(CASES[1].right))) as server:
        table = evaluate(server, capsys, "--limit", "2")
    assert table.splitlines()[2].split() == ["model", "50%", "0%"]
    assert all(word in table for word in ("fallback", "chance", "latency", "tokens", "unused"))


def test_a_missing_server_is_one_line_with_the_remedy(capsys):
    with dead_url() as url:
        assert main(["eval", "planner", "--url", url]) == 2
    assert "ollama serve" in capsys.readouterr().err


def test_the_interval_is_wilsons():
    assert interval(0.5, 100) == pytest.approx((0.404, 0.596), abs=0.001)
