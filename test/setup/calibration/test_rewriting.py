import pytest

from system1_agent.settings import load_settings
from system1_agent.setup.calibration.rewriting import rewrite

FILE = """\
# Mine, café.
/**:
  ros__parameters:
    robot:
      braking: 1.0  # GUESS: m/s2
      # Keep this too.
      radius: 0.2  # with the bumper
    sensors:
      lidar: {type: scan, topic: scan, mount: &top {z: 0.1}}  # on the lid
      imu: {type: imu, topic: imu, mount: *top}
"""
CHANGES = {"robot.braking": 0.7, "robot.reaction_time": 0.2, "sensors.lidar.mount.yaw": 3.1}


@pytest.mark.parametrize(
    "raw",
    [
        FILE.encode(),
        FILE.replace("\n", "\r\n").encode("utf-16"),
        FILE.replace("  ", "\t").encode("windows-1252"),
    ],
    ids=["plain", "utf-16", "tabs"],
)
def test_only_the_values_change(tmp_path, raw):
    file = tmp_path / "robot.yaml"
    file.write_bytes(raw)
    wanted = load_settings(file).changed(CHANGES)
    assert rewrite(file, CHANGES).read_bytes() == raw
    assert load_settings(file) == wanted
    assert wanted.sensors["imu"].mount.yaw == 0
    text = file.read_text("utf-8")
    for comment in ("# Mine, café.", "# Keep this too.", "# with the bumper", "# on the lid"):
        assert comment in text
    assert "GUESS" not in text


def test_no_older_copy_is_lost_and_a_link_stays_a_link(tmp_path):
    file, link = tmp_path / "robot.yaml", tmp_path / "link.yaml"
    file.write_text("sensors: {imu: {type: imu, topic: imu}}")
    file.chmod(0o640)
    link.symlink_to(file)
    olds = [rewrite(link, {"robot.braking": braking}) for braking in (0.5, 0.6)]
    assert [load_settings(each).robot.braking for each in (*olds, file)] == [1.0, 0.5, 0.6]
    assert link.is_symlink()
    assert file.stat().st_mode & 0o777 == 0o640
    assert len(list(tmp_path.iterdir())) == 4
