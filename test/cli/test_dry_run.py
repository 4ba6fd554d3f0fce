import pytest

from system1_agent.cli.main import main


@pytest.mark.parametrize(("text", "stops"), [("stop at the door", True), ("find the door", False)])
def test_it_tells_of_a_stop_with_which_a_mission_begins(capsys, text, stops):
    assert main(["tell", "--dry-run", text]) == 3
    assert capsys.readouterr().out.startswith("The robot would stop. ") == stops
