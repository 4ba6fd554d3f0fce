"""What `--json` prints of a drive. The keys are public: they may be added to, and not changed."""

from __future__ import annotations

import math
from dataclasses import asdict
from typing import Any

from ..moments import Recording
from ..trace.records import to_record
from .differences import Differences
from .incidents import Incident
from .summary import DriveSummary


def figures(drive: Recording, summary: DriveSummary, differences: Differences | None = None) -> Any:
    incidents = summary.incidents
    found: dict[str, Any] = {
        "kind": drive.kind,
        "path": str(drive.path),
        "utc": summary.began,
        "duration": summary.duration,
        "distance": summary.distance,
        "decisions": summary.steps,
        "seconds": {action.value: seconds for action, seconds in summary.seconds.items()},
        "stops": incidents.stops,
        "stops_a_minute": summary.stops_a_minute,
        "lost_share": summary.lost_share,
        "unjudged_share": summary.unjudged_share,
        "odometry_set_aside": summary.set_aside,
        "cases": incidents.cases,
        "settled_by": dict(+incidents.settled),
        "system1_share": None if math.isnan(incidents.system1_share) else incidents.system1_share,
        "causes": [asdict(cause) for cause in summary.causes],
        "events": dict(summary.events),
        "latencies": {
            key: {"median": each.quantile(0.5), "p99": each.quantile(0.99), "most": each.most}
            for key, each in summary.latencies.items()
        },
        "incidents": [_incident(each) for each in incidents.kept],
        "notes": drive.notes,
    }
    if differences:
        counts = ("compared", "differing", "rounded", "unchecked", "stretches")
        found["replay"] = {name: getattr(differences, name) for name in counts} | {
            "differences": [asdict(each) for each in differences.listed]
        }
    return to_record(found)


def _incident(incident: Incident) -> dict[str, Any]:
    return {
        "at": incident.at,
        "until": incident.until,
        "utc": incident.utc,
        "decision": asdict(incident.decision),
        "evidence": incident.snapshot.lines if incident.snapshot else (),
        "cases": [asdict(record) for record in incident.records],
    }
