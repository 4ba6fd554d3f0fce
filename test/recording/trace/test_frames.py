import pytest
from support.bench import CAMERA, FRONT
from support.pictures import colour_model, pattern, raw

from system1_agent.agent import Agent
from system1_agent.perception.camera.images import decode
from system1_agent.recording.replay.opening import open_drive
from system1_agent.settings import Settings
from system1_agent.vocabulary import Command, EmergencyStop, RangeReading, Velocity
from tools.recorder import Recorder

STOP_AT = 18.0


def frames_of_a_drive(tmp_path, **storage):
    """It stands until 13 s, drives, and is stopped."""
    eye = {
        **CAMERA,
        "model": str(colour_model(tmp_path / "model")),
        "authority": "advise",
        "max_rate": 3,
    }
    settings = Settings.from_dict({"sensors": {"front": FRONT, "eye": eye}, "storage": storage})
    picture = pattern((40, 40, 220), 400, 300)
    with Recorder(Agent(settings), tmp_path) as recorder:
        for time in (tick / 10 for tick in range(100, 220)):
            inputs = [RangeReading("front", time, 3.0 - time / 100)]
            inputs += [EmergencyStop(True)] * (time == STOP_AT)
            inputs += [Command(Velocity(0.2))] * (time >= 13)
            recorder.step(time, [*inputs, raw(picture, stamp=time)])
    return [(moment.time, frame) for moment in open_drive(tmp_path) for frame in moment.frames]


@pytest.mark.parametrize(("kept", "first"), [("drive", 11.5), ("stops", 16.0)])
def test_frames_are_kept_round_a_stop_and_by_default_on_the_move(tmp_path, kept, first):
    found = frames_of_a_drive(tmp_path, frames=kept)
    times = [frame.captured for _, frame in found]
    assert times[0] == pytest.approx(first, abs=0.5)
    assert times[-1] == pytest.approx(STOP_AT + 2, abs=0.5)
    assert len(times) <= 2 * (times[-1] - times[0]) + 2 and times == sorted(set(times))
    assert all(time == frame.captured and frame.mount.z == 0.12 for time, frame in found)
    picture = decode(found[0][1].reading)
    assert picture.shape == (240, 320, 3) and picture[..., 2].mean() > 3 * picture[..., 0].mean()


def test_a_setting_keeps_every_frame_off_the_disk(tmp_path):
    assert frames_of_a_drive(tmp_path, frames="none") == []
    assert not list(tmp_path.glob("*/frames-*"))
