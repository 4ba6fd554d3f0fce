import json
import re

import pytest

from system1_agent.cli.main import main


def result(capsys, *arguments):
    assert main(["eval", *map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_a_sonar_log_is_scored_beside_its_baselines(data, capsys, tmp_path):
    picture = tmp_path / "confidence.svg"
    score = result(capsys, "range", data / "sonar/training2.csv", "--picture", picture)
    assert (score["phantoms"], score["misses"], score["lag"]) == (0, 0, 0)
    assert score["baselines"]["raw"]["phantoms"] == 21
    assert score["proposal"]["threshold"] > 0.6  # or every false echo would stop the robot
    assert "<circle" in picture.read_text()


def test_a_ranger_that_misses_the_wall_scores_badly(capsys, tmp_path):
    file = tmp_path / "deaf.csv"
    file.write_text("truth,reading\n" + "0.2,4\n" * 10)
    score = result(capsys, "range", file, "--rate", 10)
    assert (score["misses"], score["proposal"]["threshold"]) == (10, None)


def test_an_imu_log_in_g_is_named_and_scored(data, capsys):
    logs = [str(data / "imu/diablo" / name) for name in ("collisions.csv", "normal.csv")]
    assert main(["eval", "imu", *logs, "--miss-rate", "20%"]) == 0
    report = capsys.readouterr().out
    assert "set acceleration_unit: g" in report
    assert int(re.search(r"caught (\d+) of 132", report)[1]) >= 0.7 * 132
    assert "To miss at most 20.0% of the hazards, set confidence.sure to" in report


@pytest.mark.parametrize(
    ("subject", "text", "message"),
    [
        ("range", "time,reading\n0,1\n0.1,1\n", "name it with --truth"),
        ("range", "time,range\n0,1\n0.1,1\n", "needs two columns"),
        ("range", "time,reading,truth\n0,150,150\n0.1,150,150\n", "in metres"),
        ("range", "reading,truth\n1,1\n", "give --rate"),
        ("imu", "time,ax,ay\n0,1,1\n", "no column linear_acceleration_z or az"),
        ("imu", "0,1,1\n", "needs seven"),
        ("imu", "time,ax,ay,az,wx,wy,wz\n0,0,0,0,0,0,0\n", "all zeros"),
    ],
)
def test_a_log_that_cannot_be_scored_is_refused(capsys, tmp_path, subject, text, message):
    file = tmp_path / "log.csv"
    file.write_text(text)
    assert main(["eval", subject, str(file)]) == 2
    assert message in capsys.readouterr().err
