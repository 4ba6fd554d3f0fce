import pytest

from system1_agent.learning.examples import examples_from
from system1_agent.learning.table import read_table
from system1_agent.vocabulary import InputError


def test_a_label_that_is_typed_another_way_is_the_same_label(tmp_path):
    labels = ["go", "stop"] * 10 + ["Go", "go.", "\uff47\uff4f"]
    rows = (f"{number},{label}" for number, label in enumerate(labels))
    (tmp_path / "table.csv").write_text("\n".join(["front,label", *rows]), encoding="utf-8")
    examples = examples_from(read_table(tmp_path / "table.csv"))
    assert examples.labels == ("go", "stop")
    assert examples.truth[-3:].tolist() == [0, 0, 0]


@pytest.mark.parametrize(("cell", "rows"), [("(0.03)", 300), ("(0.03)", 600), ("0.03 m", 400)])
def test_a_column_with_many_numbers_written_wrongly_is_refused_and_not_left_out(
    tmp_path, cell, rows
):
    lines = (f"{n % 7},{cell if n < rows else 0.5},{'go' if n % 2 else 'stop'}" for n in range(600))
    (tmp_path / "table.csv").write_text("\n".join(["front,tilt,label", *lines]))
    with pytest.raises(InputError, match=r"line 2: tilt is .* no number"):
        examples_from(read_table(tmp_path / "table.csv"))
