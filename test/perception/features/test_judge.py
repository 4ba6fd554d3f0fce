import math
from dataclasses import replace
from pathlib import Path

import pytest
from support.features import threshold_model

from system1_agent.perception.features.judge import FeaturesJudge
from system1_agent.perception.features.settings import FeatureSettings, FeaturesSettings
from system1_agent.perception.features.window import Window
from system1_agent.perception.models.manifest import load_manifest, save_manifest
from system1_agent.settings.fields import build
from system1_agent.vocabulary import FeaturesReading, InputError, Sense, Status

FEATURES = {"gap": {"field": "range"}, "shake": {"field": "x", "topic": "imu"}}


@pytest.fixture
def model(tmp_path):
    return threshold_model(tmp_path / "model")


def settings_for(model, **changes):
    given = {"type": "features", "topic": "range", "model": model, "features": FEATURES}
    return build(FeaturesSettings, given | changes)


def take(judge, time, **values):
    return judge.take(time, FeaturesReading("mine", 0.0, values))


def test_features_bind_by_name_and_the_deciding_one_is_named(model):
    judge = FeaturesJudge("mine", settings_for(model))
    judgment = take(judge, 1.0, gap=0.2, shake=3.0)
    assert (judgment.sense, judgment.label, judgment.warning) == (Sense.LABEL, "near", "")
    assert judgment.confidence > 0.9
    assert judgment.reason == "near: gap 0.2 <= 0.5"
    assert take(judge, 1.1, shake=0.2, gap=math.inf).reason == "far: gap inf > 0.5"


def test_a_model_without_rules_is_explained_by_what_it_would_miss(model):
    Path(model, "rules.json").unlink()
    judge = FeaturesJudge("mine", settings_for(model))
    assert take(judge, 1.0, gap=0.8, shake=3.0).reason == "far: gap is 0.8"


def test_it_waits_for_every_topic_and_names_the_feature_that_falls_silent(model):
    judge = FeaturesJudge("mine", settings_for(model))
    assert take(judge, 1.0, gap=0.2) is None
    assert take(judge, 1.1, shake=0.0).label == "near"
    assert take(judge, 1.4, gap=0.9).label == "far"
    silent = take(judge, 1.6, gap=0.9)
    assert (silent.status, silent.reason) == (Status.BROKEN, "shake: it has fallen silent")
    assert take(judge, 1.7, shake=math.nan).reason == "shake is NaN"
    assert take(judge, 1.8, shake=0.0).label == "far"


def test_the_model_runs_no_oftener_than_max_rate(model):
    judge = FeaturesJudge("mine", settings_for(model, max_rate=10))
    readings = (FeaturesReading("mine", 0.0, {"gap": 1, "shake": 0}) for _ in range(1000))
    judged = [judge.judge(reading, at / 1000) for at, reading in enumerate(readings)]
    assert sum(map(bool, judged)) in (10, 11)


def test_a_label_under_its_threshold_is_unsure(model):
    save_manifest(Path(model), replace(load_manifest(Path(model)), thresholds={"near": 1.0}))
    judgment = take(FeaturesJudge("mine", settings_for(model)), 1.0, gap=0.2, shake=0.0)
    assert (judgment.status, judgment.label) == (Status.CANNOT_TELL, "unsure")


@pytest.mark.parametrize(
    ("statistic", "value"),
    [("last", 3), ("mean", 3), ("std", math.sqrt(8 / 3)), ("min", 1), ("max", 5), ("change", 2)],
)
def test_statistics_cover_only_the_window(statistic, value):
    window = Window(FeatureSettings(field="x", statistic=statistic, window=1.0))
    for time, sample in [(0.0, 100.0), (0.5, 1.0), (1.0, 5.0), (1.25, 3.0)]:
        window.add(time, sample)
    assert window.value() == pytest.approx(value)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"features": {"gaps": FEATURES["gap"], "shake": FEATURES["shake"]}}, "did you mean gaps"),
        ({"features": {"gap": {"field": "a..b"}}}, "features.gap.field must be a path"),
        ({"features": {}}, "features is empty"),
        ({"topic": ""}, "features.gap.topic is missing"),
        ({"max_rate": 1}, "timeout must be above 1 s"),
    ],
)
def test_mistakes_are_refused_by_name(model, changes, message):
    with pytest.raises(InputError, match=message):
        FeaturesJudge("mine", settings_for(model, **changes))


@pytest.mark.parametrize("text", ["{", "[]", '{"format": 2, "rules": []}', '{"format": 1}'])
def test_unreadable_rules_are_refused(model, text):
    Path(model, "rules.json").write_text(text)
    with pytest.raises(InputError, match=r"rules\.json does not hold"):
        FeaturesJudge("mine", settings_for(model))
