from examples.shelf.inspector import BAYS, inspect
from examples.shelf.shelves import CURTAIN, bay_at
from system1_agent.vocabulary import Action, Sense


def test_it_moves_on_reports_asks_and_stops():
    episode = inspect(print)
    assert episode.result.failure == ""
    # A bay counts from where half of it is in the picture, give or take a few centimetres.
    moments = [(BAYS[bay_at(truth.pose.x + 0.1)], step) for truth, step in episode.moments]

    reports = [
        (event.name, bay)
        for bay, step in moments
        for event in step.events
        if "rule report" in event.detail
    ]
    assert reports == [
        ("restock", "empty"),
        ("restock", CURTAIN),
        ("report_object", "foreign_object"),
    ]
    cases = {(bay, case.answers) for bay, step in moments for case in step.cases}
    assert cases == {(CURTAIN, ("empty", "full", "foreign_object", "ask_operator"))}

    bay, last = moments[-1]
    assert (bay, last.decision.action, last.decision.state) == (
        "foreign_object",
        Action.STOP,
        "halted",
    )
    assert episode.moments[-1][0].speed < 0.001
    seen = [each for _, step in moments for each in step.judgments if each.sensor == "shelf"]
    assert {(each.sense, each.sectors) for each in seen} == {(Sense.LABEL, ())}
