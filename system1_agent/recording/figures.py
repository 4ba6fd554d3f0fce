"""What `--json` prints of a drive. The keys are public: they may be added to, and not changed."""

from __future__ import annotations

from dataclasses import asdict
from datetime import datetime
from typing import Any

from .differences import Differences
from .digest import Digest
from .incidents import Incident
from .moments import Drive
from .records import to_record


def figures(drive: Drive, digest: Digest, differences: Differences | None = None) -> Any:
    incidents = digest.incidents
    found: dict[str, Any] = {
        "kind": drive.kind,
        "path": str(drive.path),
        "utc": _text(digest.began),
        "duration": digest.duration,
        "distance": digest.distance,
        "decisions": digest.steps,
        "seconds": {action.value: seconds for action, seconds in digest.seconds.items()},
        "stops": incidents.stops,
        "cases": incidents.cases,
        "settled_by": dict(+incidents.settled),
        "system1_share": incidents.system1_share if incidents.count else None,
        "causes": [asdict(cause) for cause in digest.causes],
        "events": dict(digest.events),
        "latencies": {
            key: {"median": each.quantile(0.5), "p99": each.quantile(0.99), "most": each.most}
            for key, each in digest.latencies.items()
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
        "utc": _text(incident.utc),
        "decision": asdict(incident.decision),
        "evidence": incident.snapshot.lines if incident.snapshot else (),
        "cases": [asdict(hearing) for hearing in incident.hearings],
    }


def _text(time: datetime | None) -> str | None:
    return time.isoformat(timespec="milliseconds") if time else None
