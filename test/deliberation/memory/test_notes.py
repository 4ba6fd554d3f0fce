import sqlite3
from pathlib import Path

import pytest

from system1_agent.deliberation.commands.word_list import WordList
from system1_agent.deliberation.memory import notes as notes_module
from system1_agent.deliberation.memory.embeddings import Embeddings
from system1_agent.deliberation.memory.notes import Notes
from system1_agent.vocabulary import InputError

WORDS = WordList()
RUG = "the rug in the hall is safe"


@pytest.fixture
def file(tmp_path):
    return tmp_path / "robot/notes.sqlite"


@pytest.fixture
def notes(file):
    return Notes(file, WORDS)


def test_notes_outlive_the_process_and_are_recalled_when_relevant(notes, file):
    for text in (RUG, "the kitchen door is locked", "走廊的地毯很安全"):
        notes.remember(text)
    later = Notes(file, WORDS)
    assert later.recall("cross the rugs") == [RUG]
    assert later.recall("开到地毯上") == ["走廊的地毯很安全"]
    assert later.recall("it is in the garden") == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("the dog is aggressive near food", "the dog is in the garden"),
        (RUG, "The rug in the hall isn't safe."),
        (RUG, "the rug is dangerous"),
        ("地毯很安全", "地毯很危险"),
    ],
)
def test_no_note_is_deleted_unasked_and_the_newer_comes_first(notes, old, new):
    for text in (old, new):
        notes.remember(text)
    assert notes.recall(old) == [new, old]
    notes.remember(old)
    assert notes.recall(old) == [old, new]


def test_a_note_is_private_and_holds_no_control_character(notes, file):
    notes.remember("the rug\x1b[2J is\x9b safe")
    assert notes.recall("rug") == ["the rug[2J is safe"]
    assert file.stat().st_mode & 0o777 == 0o600


def test_what_is_private_or_forgotten_is_not_on_the_disk(notes, file):
    notes.remember("the owner is jo@example.com on 555-010-0199")
    notes.remember(RUG)
    notes.remove(max(notes.all()))
    stored = file.read_bytes()
    assert b"[e-mail] on [phone]" in stored
    assert not any(part in stored for part in (b"example", b"0199", b"rug"))


def test_a_full_store_refuses_and_loses_nothing(notes, monkeypatch):
    monkeypatch.setattr(notes_module, "MAX_NOTES", 1)
    notes.remember(RUG)
    with pytest.raises(InputError, match="forget some"):
        notes.remember("the door is open")
    assert notes.recall("rug") == [RUG]


def test_a_damaged_or_newer_file_is_left_as_it_is(notes, file):
    notes.remember(RUG)
    with sqlite3.connect(file) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(InputError, match="newer version"):
        notes.remember(RUG)
    file.write_bytes(b"not a database" * 100)
    with pytest.raises(InputError, match="cannot be used"):
        notes.remember(RUG)
    assert file.read_bytes() == b"not a database" * 100


def test_a_note_is_found_by_another_form_of_its_words(notes):
    notes.remember("it charges in the hall")
    assert notes.recall("where is charging done") == ["it charges in the hall"]


@pytest.mark.parametrize(
    "text", ['rug" OR "door', "rug NOT hall", "NEAR(rug, 2)", "rug*", "text:rug"]
)
def test_search_syntax_in_a_text_is_only_text(notes, text):
    notes.remember(RUG)
    assert notes.recall(text) == [RUG]


def test_with_embeddings_a_note_is_found_by_its_meaning(file, notes):
    from huggingface_hub import hf_hub_download

    for name in ("onnx/model_quantized.onnx", "tokenizer.json"):
        folder = Path(hf_hub_download("Xenova/all-MiniLM-L6-v2", name)).parent
    for text in ("the hall rug is safe", "the dog gets fed at six", "Tom is on holiday"):
        notes.remember(text)
    assert notes.recall("the carpet by the door") == []
    by_meaning = Notes(file, WORDS, Embeddings(str(folder)))
    assert by_meaning.recall("the carpet by the door") == ["the hall rug is safe"]
    with pytest.raises(InputError, match="has none of"):
        Embeddings(str(file.parent))
