import pytest
import yaml
from support.bench import FRONT, low_object_at, wall_at
from support.recordings import TracedBench, system1

from system1_agent.vocabulary import Decider, EmergencyStop, Verdict


def robot_file(folder, **settings):
    file = folder / "other.yaml"
    settings = {"sensors": {"front": FRONT}, **settings}
    file.write_text(yaml.safe_dump({"/**": {"ros__parameters": settings}}))
    return file


@pytest.fixture
def trace(tmp_path):
    bench = TracedBench(tmp_path / "traces", moves=True)
    bench.run(6, x=0.3, front=wall_at(1.5))
    return bench.close()


def test_a_trace_gives_the_same_decisions_and_says_why_it_stopped(trace, capsys):
    for path in (
        trace,
        trace / "000001.jsonl",
        trace.parent,
        trace.parent / "latest",
        trace.parents[1],
    ):
        status, said = system1(capsys, "replay", path)
        assert status == 0 and "All 120 decisions are exactly the same." in said
        assert "stops: 1, cases: 0" in said and "front sonar 0.1" in said


def test_a_decision_that_was_altered_is_found(trace, capsys):
    (part,) = trace.iterdir()
    part.write_text(part.read_text().replace('"sent":{"x":0.3}', '"sent":{"x":0.3000001}', 1))
    status, said = system1(capsys, "replay", trace, "--json")
    (difference,) = said["replay"]["differences"]
    assert status == 1 and difference["replayed"]["sent"]["x"] == 0.3


def test_rounding_is_told_apart(trace, capsys):
    (part,) = trace.iterdir()
    part.write_text(part.read_text().replace('"sent":{"x":0.3}', '"sent":{"x":0.300000000001}', 1))
    status, said = system1(capsys, "replay", trace)
    assert status == 0 and "but for rounding" in said


def test_other_settings_list_where_they_would_differ(trace, tmp_path, capsys):
    _, same = system1(capsys, "replay", trace, "--config", robot_file(tmp_path), "--json")
    assert same["replay"]["differing"] == 0
    wider = robot_file(tmp_path, robot={"margin": 0.4})
    status, said = system1(capsys, "replay", trace, "--config", wider, "--json")
    (difference,) = said["replay"]["differences"]
    assert status == 0
    assert (difference["recorded"]["action"], difference["replayed"]["action"]) == ("go", "stop")
    assert difference["start"] < said["incidents"][0]["at"] - 0.9
    by_set = system1(capsys, "replay", trace, "--set", "robot.margin=0.4", "--json")[1]
    assert by_set["replay"] == said["replay"]
    assert (
        "no judge sees" in system1(capsys, "replay", trace, "--set", "sensors.front.mount.x=0")[1]
    )


def test_other_settings_start_from_the_stored_state_and_keep_the_recorded_verdicts(
    tmp_path, capsys
):
    storage = {"max_megabytes": 1}
    bench = TracedBench(tmp_path, "front", "camera", moves=True, storage=storage)
    case = bench.run_to_a_case(x=0.3, camera=low_object_at(3.0))
    bench.give(Verdict(case.id, "wait", Decider.PLANNER))
    bench.run(3)
    bench.give(EmergencyStop(True))
    folder = bench.close()
    (folder / "000001.jsonl").unlink()
    said = system1(capsys, "replay", folder, "--set", "battery.low=0.3", "--json")[1]
    assert said["settled_by"]["planner"] == 1
    assert said["replay"]["compared"] > 100 and said["replay"]["differing"] == 0
    assert len(said["notes"]) == 1


def test_a_trace_of_another_version_says_what_is_lost(tmp_path, capsys):
    bench = TracedBench(tmp_path, storage={"max_megabytes": 1})
    bench.run(8, EmergencyStop(True), x=0.3)
    part = bench.close() / "000002.jsonl"
    part.write_text(part.read_text().replace('"code":"', '"code":"0'))
    said = system1(capsys, "replay", part)[1]
    assert "another version" in said and "no memory of hazards" in said


@pytest.mark.parametrize(
    ("words", "error"),
    [
        (["--from", "100"], "it ends at"),
        (["--from", "3", "--to", "2"], "--from must come before"),
        (["--commands", "x"], "is for a bag"),
        (["--set", "robot.margn=1"], "did you mean margin"),
        (["--set", "sensors.b.type=imu", "--set", "sensors.b.topic=b"], "has no sensor b"),
    ],
)
def test_a_mistake_is_one_line(trace, capsys, words, error):
    status, said = system1(capsys, "replay", trace, *words)
    assert status == 2 and error in said


@pytest.mark.parametrize("content", [b"", b"\xff\xfe", b"[1]\n", b'{"time": 1}\n', b"[" * 100_000])
def test_what_is_no_trace_is_refused(tmp_path, capsys, content):
    (tmp_path / "x.jsonl").write_bytes(content)
    assert "is no trace" in system1(capsys, "replay", tmp_path / "x.jsonl")[1]


def test_a_trace_saved_on_windows_reads_the_same(trace, capsys):
    (part,) = trace.iterdir()
    part.write_bytes(b"\xef\xbb\xbf" + part.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    said = system1(capsys, "replay", trace)[1]
    assert "All 120 decisions are exactly the same." in said and "note" not in said
