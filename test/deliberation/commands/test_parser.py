import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.commands import misread, sentences
from system1_agent.deliberation.commands.parser import STOP, CommandParser, Say, Steps, Unclear
from system1_agent.deliberation.commands.suggestions import Suggestions
from system1_agent.deliberation.commands.word_list import WordList
from system1_agent.deliberation.missions.options import in_words, moves
from system1_agent.settings.missions import Meaning
from system1_agent.vocabulary import InputError

WORDS = WordList()
PARSER = CommandParser(WORDS)
understand = PARSER.understand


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
        *("wait 2 seconds", "forward 1 m, wait a second", "look out, wait 2 seconds"),
        *("go away from the cat, wait 2 seconds", "don't go forward, wait 2 seconds"),
        *("\ufeffstop\r\n", "\uff53\uff54\uff4f\uff50", "停", "快停下来\uff01", "别动"),
    ],
)
def test_stops(text):
    assert understand(text) == STOP


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        *sentences("tuning").items(),
        ("wander around", "wander"),
        ("move forward", "forward 0.3 m"),
        ("go back 20cm", "back up 0.2 m"),
        ("go 20 cm back", "back up 0.2 m"),
        ("Drive forward by 1,5 meters.", "forward 1.5 m"),
        ("forward .5m", "forward 0.5 m"),
        ("half a metre forward", "forward 0.5 m"),
        ("turn to the right by 45°", "turn right 45 degrees"),
        ("请向前走两米", "forward 2 m"),
        ("向右转一百二十五度", "turn right 125 degrees"),
        ("this is too fast", "slow down"),
        ("go to sleep", None),
        ("forward 1 m, wait 2 seconds", "forward 1 m, then wait 2 s"),
        ("turn left, pause for three seconds.", "turn left 90 degrees, then wait 3 s"),
    ],
)
def test_sentences(text, meaning):
    assert not misread(PARSER, text, meaning)


def test_no_held_out_negation_question_or_stop_moves_the_robot():
    still = {
        text: meant for text, meant in sentences("held_out").items() if meant in (None, "stop")
    }
    assert len(still) == 15
    assert not [text for text, meant in still.items() if misread(PARSER, text, meant)]


def test_a_known_place_may_be_named_with_words_of_the_grammar():
    assert (
        in_words(understand("go to the back room, then dock", ["back room"]).steps)
        == "go to back room, then dock"
    )


@pytest.mark.parametrize(
    ("text", "by_spelling", "by_intent"),
    [
        ("froward 1 m", "forward 1 m", None),
        ("trun lfet", "turn left", None),
        ("stauts", "status", None),
        ("scoot up 20 cm", "", "forward 20 cm"),
        ("how much juice is there", "", "battery level"),
        ("dont scoot up", "", ""),
        ("quit moving closer", "", ""),
        ("make me a sandwich", "", ""),
    ],
)
def test_suggestions(text, by_spelling, by_intent):
    suggestions = Suggestions(PARSER)
    assert understand(text) is None
    assert suggestions.by_spelling(text, ()) == by_spelling
    assert by_intent in (None, suggestions.by_intent(text))


@pytest.mark.parametrize(
    "text",
    [
        *(
            "turn",
            "turn 90 degrees",
            "turn left right",
            "turn left 900 degrees",
            "right, forward 1 m",
        ),
        *("forward 3", "forward -1 m", "forward 1,000 m", "forward 1 m 2 m", "2 m", "go"),
        *(
            "don't stop",
            "do not turn left",
            "不要停",
            "remember",
            "?",
            "turn left 11 times",
            "turn left 2",
        ),
    ],
)
def test_what_is_ambiguous_gets_a_question_back(text):
    assert isinstance(understand(text), Unclear)


@pytest.mark.parametrize(
    "text",
    [
        *("don't stop at the door", "go down the corridor and stop at the red box"),
        *("stop at the door", "find the bus stop", "unstoppable", "这是什么"),
        *("forward 3 leagues", "the box is red, go to it", "the door is open?", "不要在门口停"),
        "the door is open so go forward",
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
        ("the back door is open", Say(Meaning.REMEMBER, "the back door is open")),
        ("The key is at the back", Say(Meaning.REMEMBER, "The key is at the back")),
        ("forget the rug", Say(Meaning.FORGET, "the rug")),
        ("Where am I?", Say(Meaning.WHERE)),
        ("you can go in the bathroom again", Say(Meaning.ALLOW, "bathroom")),
    ],
)
def test_what_is_no_move(text, said):
    assert understand(text) == said


def test_users_extend_the_words():
    words = WordList({"stop": ["Arrête"], "forward": ["avance de"], "metres": ["mètres"]})
    assert CommandParser(words).understand("ARRÊTE !") == STOP
    assert in_words(CommandParser(words).understand("avance de 2 mètres").steps) == "forward 2 m"


def test_a_long_text_is_refused():
    with pytest.raises(InputError, match="500 is the most"):
        understand("a" * 501)


@given(st.lists(st.sampled_from([*WORDS.meanings, "1", "-2", "0", ","]) | st.text(max_size=3)))
def test_any_words_give_a_sane_amount_or_none(words):
    understood = understand(" ".join(words)[:500])
    for step in understood.steps if isinstance(understood, Steps) else ():
        amounts = [value for value in step.arguments.values() if not isinstance(value, str)]
        assert all(0 < amount < math.inf for amount in amounts)


@given(
    st.sampled_from([text for text, meant in sentences("tuning").items() if meant]),
    st.sampled_from(
        ["don't {}", "never {}", "stop {}", "{}, stop!", "did you {}", "不要{}", "why {}"]
    ),
)
def test_no_order_survives_a_negation_a_question_or_a_stop(order, frame):
    understood = understand(frame.format(order))
    assert not (isinstance(understood, Steps) and moves(understood.steps))
