from system1_agent.learning.examples import examples_from
from system1_agent.learning.table import read_table


def test_a_label_that_is_typed_another_way_is_the_same_label(tmp_path):
    labels = ["go", "stop"] * 10 + ["Go", "go.", "\uff47\uff4f"]
    rows = (f"{number},{label}" for number, label in enumerate(labels))
    (tmp_path / "table.csv").write_text("\n".join(["front,label", *rows]), encoding="utf-8")
    examples = examples_from(read_table(tmp_path / "table.csv"))
    assert examples.labels == ("go", "stop")
    assert examples.truth[-3:].tolist() == [0, 0, 0]
