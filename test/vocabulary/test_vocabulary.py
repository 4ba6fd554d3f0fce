import random

import numpy as np
import pytest
from transforms3d.euler import euler2mat, euler2quat

from system1_agent.vocabulary import Action, Decision, Mode, Velocity
from system1_agent.vocabulary.libraries import remedy_for
from system1_agent.vocabulary.rotations import angles_of, quaternion_of, rotation


@pytest.mark.parametrize("pitch", [-np.pi / 2, -0.7, 0.0, 1.2, np.pi / 2, 2.5])
def test_rotations_are_those_of_transforms3d(pitch):
    draw = random.Random(pitch)
    for _ in range(20):
        angles = draw.uniform(-3, 3), pitch, draw.uniform(-3, 3)
        assert quaternion_of(*angles) == pytest.approx(euler2quat(*angles))
        assert rotation(*angles) == pytest.approx(euler2mat(*angles))
        assert rotation(*angles_of(rotation(*angles))) == pytest.approx(euler2mat(*angles))


@pytest.mark.parametrize(("version", "words"), [("1.26.4", "'numpy<2' onnx"), ("2.1.0", "onnx")])
def test_advice_to_install_keeps_the_numpy_that_ros_was_built_for(monkeypatch, version, words):
    monkeypatch.setattr(np, "__version__", version)
    assert remedy_for(ImportError(name="onnx")) == f"run: pip install {words}"


@pytest.mark.parametrize(("mode", "said"), [(Mode.OBSERVE, "would stop"), (Mode.GUARD, "stop")])
def test_only_a_robot_that_observes_says_what_it_would_do(mode, said):
    # The simulator reports the last command that it has heard, which may lag behind the decision.
    decision = Decision(0.0, mode, Velocity(0.3), Velocity(), Velocity(0.3), Action.STOP)
    assert str(decision).startswith(said)
