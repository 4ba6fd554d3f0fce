from xml.etree import ElementTree

import numpy as np
import pytest

from system1_agent.learning.calibration import fit_temperature, softmax
from system1_agent.learning.confidence import Predictions, Proposal
from system1_agent.learning.confidence_picture import confidence_picture
from system1_agent.learning.holdout import balanced_accuracy, block_folds

OUTCOMES = Predictions([0.55, 0.75, 0.95, 0.95, 0.95], [0, 0, 1, 1, 0], [1, 1, 1, 1, 0])


def test_calibration_undoes_overconfidence():
    random = np.random.default_rng(0)
    logits = random.normal(0, 2, (3000, 3))
    truth = (softmax(logits).cumsum(axis=1) < random.random((3000, 1))).sum(axis=1)
    assert fit_temperature(4 * logits, truth) == pytest.approx(4, rel=0.1)


def test_a_few_right_answers_earn_no_certainty():
    logits = np.array([[9.0, 0.0], [0.0, 9.0]] * 4)
    chance = softmax(logits / fit_temperature(logits, [0, 1] * 4)).max()
    assert chance == pytest.approx(0.9, abs=0.01)


def test_each_group_is_held_out_in_consecutive_blocks():
    folds = [(fit.tolist(), held.tolist()) for fit, held in block_folds(list("aaaabb"), 2)]
    assert folds == [([2, 3, 5], [0, 1, 4]), ([0, 1, 4], [2, 3, 5])]


def test_balanced_accuracy_is_not_flattered_by_the_commonest_label():
    assert balanced_accuracy([0, 0, 0, 1], [0, 0, 0, 0]) == 0.5


def test_the_lowest_threshold_that_meets_the_miss_rate_is_proposed():
    assert OUTCOMES.propose(0.5) == Proposal(0.5, 1.0, 0.5)
    assert OUTCOMES.propose(0.25) == Proposal(0.56, 0.8, 0.25)
    assert OUTCOMES.propose(0.0) == Proposal(0.76, 0.6, 0.0)
    assert Predictions([1.0], [False], [True]).propose(0.1).threshold is None


def test_the_picture_has_a_dot_for_each_band_and_keeps_text_as_text():
    picture = ElementTree.fromstring(confidence_picture(OUTCOMES, "<a> & b", 0.76))
    assert len(picture.findall("{*}circle")) == len(OUTCOMES.bands()) == 3
    assert picture.find("{*}text").text == "<a> & b"
