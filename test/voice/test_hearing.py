"""Real recognition of synthesised speech, and what of it is meant for the robot."""

import numpy as np
import pytest
from support.rig import PARSER
from support.speech import RATE, VOICES, over_motors, spoken

from system1_agent.deliberation.commands.parser import steps_of
from system1_agent.deliberation.missions.options import in_words
from system1_agent.settings.operator import VoiceSettings
from system1_agent.vocabulary import InputError
from system1_agent.voice.attention import Attention
from system1_agent.voice.hearing import CHUNK_BYTES, Recogniser, Utterances
from tools.whisper_model import sandbox_whisper


@pytest.fixture(scope="module")
def recogniser():
    return Recogniser(VoiceSettings(model=str(sandbox_whisper())))


def utterances_in(sound):
    utterances, starts = Utterances(), range(0, len(sound) - CHUNK_BYTES, CHUNK_BYTES)
    return list(filter(None, (utterances.take(sound[at : at + CHUNK_BYTES]) for at in starts)))


@pytest.mark.parametrize("voice", VOICES)
@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ("Robot, turn left ninety degrees.", ["turn left 90 degrees"]),
        ("Please stop!", ["stop"]),
        ("Go forward one meter.", []),
    ],
)
def test_speech_over_the_noise_of_motors(recogniser, voice, said, meant):
    attention = Attention("robot", PARSER.stops)
    heard = list(map(recogniser.words, utterances_in(over_motors(spoken(said, voice)))))
    orders = filter(None, (attention.order_in(words, 0, 1) for words in heard))
    assert heard and [in_words(steps_of(PARSER.understand(order))) for order in orders] == meant, (
        heard
    )


def test_silence_and_noise_are_no_utterance_and_have_no_words(recogniser):
    noise = over_motors(np.zeros(8 * RATE))
    assert not utterances_in(bytes(8 * RATE) + noise)
    assert not Attention("robot", PARSER.stops).order_in(recogniser.words(bytes(6 * RATE)), 0, 1)


def test_a_file_that_is_no_model_is_named(tmp_path):
    (tmp_path / "page.bin").write_text("<html>")
    for name, told in (("page.bin", "is no model"), ("base", "No such file")):
        with pytest.raises(InputError, match=told):
            Recogniser(VoiceSettings(model=str(tmp_path / name)))


def test_the_wake_word_begins_an_order_or_wakes_it_for_a_moment():
    attention = Attention("Robot", PARSER.stops)
    assert attention.order_in("Hey, robot. Turn left.", 0, 1) == "turn left."
    for text in ("Roll bot, turn left", "Rowboat turn left", "ro-bot: turn left"):
        assert attention.order_in(text, 0, 1) == "turn left"
    for text in (
        "Robert, turn left",
        "Root, turn left",
        "Rabbit, turn left",
        "The robot should turn left",
        "Robots turn left",
        "robot's turn left",
        "turn left",
    ):
        assert not attention.order_in(text, 2, 3)
    assert not attention.order_in("Robot.", 4, 5)
    assert attention.order_in("turn left", 6, 7) == "turn left"
    assert not attention.order_in("turn right", 8, 9)
    assert not attention.order_in("Robot, go forward 1 m", 10, 19, is_whole=False)


def test_it_ignores_its_own_voice_but_hears_a_stop_through_it():
    attention = Attention("robot", PARSER.stops)
    attention.begin_speaking(0, "Robot, did you mean: forward 1 m?")
    assert not attention.order_in("Robot, forward 1 m", 0.5, 2)
    assert attention.order_in("Stop!", 1, 2) == "stop"
    attention.end_speaking(3)
    assert not attention.order_in("Robot, yes", 3.5, 5)
    attention.begin_speaking(10, "Stopped.")
    attention.end_speaking(11)
    assert not attention.order_in("Stop.", 10, 11)
    assert attention.order_in("Robot, yes", 12.5, 14) == "yes"
