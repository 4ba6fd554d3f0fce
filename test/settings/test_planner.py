import pytest

from system1_agent.settings.fields import build
from system1_agent.settings.missions import MissionSettings
from system1_agent.settings.planner import PlannerSettings
from system1_agent.settings.robot_file import load_planner_settings
from system1_agent.vocabulary import InputError


@pytest.mark.parametrize(
    ("section", "given", "told"),
    [
        (PlannerSettings, {"backend": "openai"}, "url is missing"),
        (PlannerSettings, {"backend": "python"}, "python_class must name"),
        (PlannerSettings, {"backend": "olama"}, "did you mean ollama"),
        (PlannerSettings, {"model": " "}, "model is empty"),
        (PlannerSettings, {"url": "localhost:11434"}, "url must look like"),
        (PlannerSettings, {"url": "http://localhost:port"}, "url must look like"),
        (PlannerSettings, {"url": "http://me:sesame@localhost"}, "no password"),
        (PlannerSettings, {"key_variable": "sk-sesame"}, "not hold the key"),
        (MissionSettings, {"tools": []}, "tools is empty"),
        (MissionSettings, {"words": {"stpo": ["halte"]}}, "did you mean stop"),
        (MissionSettings, {"words": {"stop": [" "]}}, "no letter"),
    ],
)
def test_a_mistake_is_named_and_no_secret_is_shown(section, given, told):
    with pytest.raises(InputError, match=told) as error:
        build(section, given)
    assert "sesame" not in str(error.value)


@pytest.mark.parametrize(
    ("url", "is_local"),
    [
        ("", True),
        ("http://localhost:8000/v1", True),
        ("http://[::1]:8000", True),
        ("http://localhost.example", False),
        ("https://127.0.0.1.example/v1", False),
        ("http://192.0.2.1", False),
    ],
)
def test_only_loopback_is_this_machine(url, is_local):
    assert PlannerSettings(url=url).endpoint_is_local == is_local


@pytest.mark.parametrize(
    "text",
    [
        "planner: {model: mine}",
        "\ufeffplanner.model: mine\r\n",
        "/**:\n  ros__parameters:\n    sensors: {}\n    planner: {model: mine}",
    ],
)
def test_the_planner_section_is_read_alone(tmp_path, text):
    (tmp_path / "planner.yaml").write_text(text)
    assert load_planner_settings(str(tmp_path / "planner.yaml")) == PlannerSettings(model="mine")


@pytest.mark.parametrize(
    ("text", "told"),
    [("model: mine", "no planner section"), ("planner: {modle: a}", "planner.modle is not")],
)
def test_a_bad_planner_file_is_named(tmp_path, text, told):
    (tmp_path / "planner.yaml").write_text(text)
    with pytest.raises(InputError, match=rf"planner\.yaml: .*{told}"):
        load_planner_settings(str(tmp_path / "planner.yaml"))
