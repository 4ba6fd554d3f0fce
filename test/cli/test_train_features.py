import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from system1_agent.agent import Agent
from system1_agent.cli.main import main
from system1_agent.learning.examples import examples_from
from system1_agent.learning.table import read_table
from system1_agent.perception.features.rules import load_rules
from system1_agent.settings import load_settings
from system1_agent.vocabulary import FeaturesReading

ROWS = [f"{at / 10},{at % 10 / 10},{at % 3},{'near' if at % 10 < 4 else 'far'}" for at in range(60)]
TABLE = "\n".join(["time,Gap (m),noise,what", *ROWS])


@pytest.fixture
def train(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(text, *arguments):
        Path("log.csv").write_text(text)
        status = main(["train", "features", "log.csv", *arguments])
        out, error = capsys.readouterr()
        assert status == (2 if error else 0)
        return error or (json.loads(out) if "--json" in arguments else out)

    return run


def test_the_ring_is_learnt_from_the_past_and_steers_in_the_future(data, train, tmp_path):
    lines = (data / "sonar/ring24.csv").read_text().splitlines()
    past = len(lines) * 4 // 5
    report = train("\n".join(lines[:past]), "--out", "ring_model", "--json")
    assert report["accuracy"] > 0.95 > 0.45 > report["commonest_label"]
    assert report["calibration_error"] < 0.03
    assert len(report["rules"]) < 30

    config = shutil.copy(Path(__file__).parents[2] / "examples/ring.yaml", tmp_path)
    agent = Agent(load_settings(config))
    ring = examples_from(read_table(data / "sonar/ring24.csv"))
    rules, right = load_rules(tmp_path / "ring_model", ring.features), []
    for at in range(past, len(ring.rows)):
        values = dict(zip(ring.features, np.round(ring.rows[at].tolist(), 3), strict=True))
        (judgment,) = agent.step(at / 9, [FeaturesReading("ring", 0.0, values)]).judgments
        (rule,) = (rule for rule in rules if rule.holds(values))
        assert (judgment.label, judgment.confidence) == (rule.label, pytest.approx(rule.confidence))
        assert all(condition.feature in judgment.reason for condition in rule.conditions)
        right.append(judgment.label == ring.labels[ring.truth[at]])
    assert np.mean(right) > 0.95


def test_the_report_has_readable_rules_and_says_what_was_left_out(train):
    report = train(TABLE.replace("0.1,0.1,1,near", "0.1,#N/A,1,near").replace("2,far", "2,FAR "))
    assert "labels: far, near\n" in report
    assert "if Gap_m <= 0.35: near (confidence" in report
    assert "The column Gap (m) is the feature Gap_m." in report
    assert "no features: time." in report
    assert "missing value: 1, from line 3." in report
    assert Path("log_model/model.onnx").is_file()


def test_a_table_sorted_by_label_is_still_scored_fairly(train):
    rows = sorted(ROWS, key=lambda row: row.endswith("far"))
    assert train("\n".join(["time,gap,noise,label", *rows]), "--json")["accuracy"] == 1


def test_noise_is_not_reported_as_skill(train):
    random = np.random.default_rng(0)
    rows = [f"{random.random()},{random.random()},{random.choice(['a', 'b'])}" for _ in range(400)]
    assert train("\n".join(["x,y,label", *rows]), "--json")["accuracy"] < 0.6


def test_infinite_ranges_can_be_learnt_from(train):
    rows = ["inf,free", "0.3,blocked", "-inf,touching"] * 10
    assert train("\n".join(["range,label", *rows]), "--json")["accuracy"] == 1


def test_nothing_that_is_there_is_overwritten_unasked(train):
    train(TABLE)
    before = Path("log_model/model.onnx").read_bytes()
    assert "give --replace" in train(TABLE, "--ignore", "gap")
    assert "holds other files" in train(TABLE, "--out", ".", "--replace")
    assert Path("log_model/model.onnx").read_bytes() == before
    assert train(TABLE, "--ignore", "gap", "--replace", "--json")["features"] == ["noise"]


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        (TABLE, ["--label", "wat"], "did you mean what"),
        (TABLE, ["--label", "time"], "time has 60 different values"),
        (TABLE.replace("near", "far"), [], "what has 1 different values"),
        (TABLE.replace("near", "0").replace("far", "1"), [], "name it with --label"),
        (TABLE.replace("noise", "Gap [m]"), [], "2 columns would be the feature Gap_m"),
        (TABLE[:100], [], "20 are needed"),
    ],
)
def test_a_table_that_cannot_be_learnt_from_is_refused(train, text, arguments, message):
    assert message in train(text, *arguments)
    assert not Path("log_model").exists()
