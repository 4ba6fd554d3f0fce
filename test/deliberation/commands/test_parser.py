import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from system1_agent.deliberation.commands.parser import CommandParser, MotionCommand, Say, Unclear
from system1_agent.deliberation.commands.word_list import WordList
from system1_agent.settings.missions import Meaning
from system1_agent.vocabulary import InputError, Move

WORDS = WordList()
understand = CommandParser(WORDS).understand


@pytest.mark.parametrize(
    "text",
    [
        *("stop", " STOP!!! ", "please stop now", "stop stop stop", "Stop right there."),
        *(
            "no, stop!",
            "stop, there's a cat",
            "look out! stop",
            "don\u2019t move",
            "stop the robot",
        ),
        *("Please stop the motors", "can you stop the robot", "could you please stop?"),
        *("I want you to stop moving right now", "turn off the motors", "请你停下电机"),
        *("\ufeffstop\r\n", "\uff53\uff54\uff4f\uff50", "停", "快停下来\uff01", "别动"),
    ],
)
def test_stops(text):
    assert understand(text) == MotionCommand(Move.STOP)


@pytest.mark.parametrize(
    ("text", "move", "amount"),
    [
        ("resume", Move.RESUME, 0),
        ("wander around", Move.WANDER, 0),
        ("back up", Move.BACK_UP, 0.3),
        ("go back 20cm", Move.BACK_UP, 0.2),
        ("forward 1 m", Move.FORWARD, 1),
        ("Drive forward by 1,5 meters.", Move.FORWARD, 1.5),
        ("forward .5m", Move.FORWARD, 0.5),
        ("half a metre forward", Move.FORWARD, 0.5),
        ("turn left 90 degrees", Move.TURN, math.pi / 2),
        ("turn to the right by 45°", Move.TURN, -math.pi / 4),
        ("turn left", Move.TURN, math.pi / 2),
        ("turn around", Move.TURN, math.pi),
        ("前进1米", Move.FORWARD, 1),
        ("请向前走两米", Move.FORWARD, 2),
        ("后退三十厘米", Move.BACK_UP, 0.3),
        ("向右转九十度", Move.TURN, -math.pi / 2),
    ],
)
def test_moves(text, move, amount):
    drive = understand(text)
    assert (drive.move, drive.amount) == (move, pytest.approx(amount))


@pytest.mark.parametrize(
    "text",
    [
        *("turn", "turn 90 degrees", "turn left right", "turn left 900 degrees", "forward"),
        *("forward 3", "forward -1 m", "forward 1,000 m", "forward 1 m 2 m", "2 m", "go"),
        *("don't stop", "do not turn left", "不要停", "remember", "?"),
    ],
)
def test_what_is_ambiguous_gets_a_question_back(text):
    assert isinstance(understand(text), Unclear)


@pytest.mark.parametrize(
    "text",
    [
        *("don't stop at the door", "go down the corridor and stop at the red box"),
        *("stop at the door", "find the bus stop", "unstoppable", "forward 1 m, turn left"),
        *("forward 3 feet", "the box is red, go to it", "the door is open?", "不要在门口停"),
    ],
)
def test_the_rest_takes_a_planner(text):
    assert understand(text) is None


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", Say(Meaning.STATUS)),
        ("状态", Say(Meaning.STATUS)),
        ("Yes, it's safe", Say(Meaning.AGREE)),
        ("it is not safe", Say(Meaning.REFUSE)),
        ("The rug in the hall is safe", Say(Meaning.REMEMBER, "The rug in the hall is safe")),
        ("Remember: Tom sleeps here", Say(Meaning.REMEMBER, "Tom sleeps here")),
        ("forget the rug", Say(Meaning.FORGET, "the rug")),
    ],
)
def test_what_is_no_move(text, said):
    assert understand(text) == said


def test_users_extend_the_words():
    words = WordList({"stop": ["Arrête"], "forward": ["avance de"], "metres": ["mètres"]})
    assert CommandParser(words).understand("ARRÊTE !") == MotionCommand(Move.STOP)
    assert CommandParser(words).understand("avance de 2 mètres") == MotionCommand(Move.FORWARD, 2)


def test_a_long_text_is_refused():
    with pytest.raises(InputError, match="500 is the most"):
        understand("a" * 501)


@given(st.lists(st.sampled_from([*WORDS.meanings, "1", "-2", "0", ","]) | st.text(max_size=3)))
def test_any_words_give_a_sane_amount_or_none(words):
    understood = understand(" ".join(words)[:500])
    if isinstance(understood, MotionCommand):
        assert math.isfinite(understood.amount)
        assert understood.amount >= 0 or understood.move is Move.TURN
