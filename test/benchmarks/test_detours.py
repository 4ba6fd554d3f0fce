from benchmarks.detours import main


def test_the_agent_and_a_planner_get_through_together_and_the_box_needs_a_guard(capsys):
    assert main(["--seeds", "1"]) == 0
    assert "| hidden_box | no guard | 0 of 1 | 1 |" in capsys.readouterr().out
