from system1_agent.deliberation.deciders.trends import Trends
from system1_agent.vocabulary import Finding, Judgment, Sector, Sense, Status


def sonar(time, distance, finding=Finding.OBSTACLE, name="front"):
    return Judgment(name, Sense.RANGE, time, 0.4, sectors=(Sector(finding, 0, 0.4, distance),))


def lines(now, *judgments):
    trends = Trends()
    for judgment in judgments:
        trends.take(judgment)
    return trends.summary(now).lines


def test_a_trend_has_its_source_age_and_rate():
    closing = (sonar(tick / 50, 1.42 - 0.2 * tick / 50) for tick in range(201))
    assert lines(4.4, *closing) == [
        "0.4 s ago, front ranger: obstacle 0.62 m ahead, closing at 0.2 m/s"
    ]


def test_a_change_is_told_for_five_seconds():
    clear = sonar(-1, 2, Finding.FREE), sonar(0, 2, Finding.FREE)
    assert "was clear until 2.0 s ago" in lines(2, *clear, sonar(1, 0.5), sonar(2, 0.5))[0]
    assert lines(6, *clear, sonar(5.5, 0.5), sonar(6, 0.5))[0].endswith("0.50 m ahead, steady")


def test_stray_echoes_make_no_trend():
    clear = [sonar(tick / 5, 2, Finding.FREE) for tick in range(9)]
    assert lines(2, *clear[:5], sonar(0.9, 0.3), *clear[5:])[0].endswith("clear")
    assert lines(1, sonar(0, 2.0), sonar(1, 0.3))[0].endswith("0.30 m ahead")


def test_a_rewound_clock_leaves_no_trend():
    assert lines(1, sonar(9, 2, Finding.FREE), sonar(1, 0.5)) == [
        "0.0 s ago, front ranger: obstacle 0.50 m ahead"
    ]


def test_faults_and_near_things_come_first():
    broken = Judgment("eye", Sense.VISION, 1, 0.4, Status.BROKEN, reason="it is dark")
    told = lines(1, sonar(1, 2, Finding.FREE, "rear"), sonar(1, 0.5), broken)
    assert told[0] == "0.0 s ago, eye camera: broken, it is dark"
    assert told[2] == "0.0 s ago, rear ranger: clear"
