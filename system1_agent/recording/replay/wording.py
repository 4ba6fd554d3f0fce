"""How the terminal and the report put a drive's figures."""

from .incidents import Incident

_LATENCIES = {
    "decision": "the arbiter's step",
    "reading": "from {}'s reading to the decision",
    "verdict": "from a case to the {}'s verdict",
}


def duration(seconds: float) -> str:
    if seconds < 0.9995:
        return f"{seconds * 1000:.3g} ms" if seconds >= 1e-6 else "0 ms"
    return span(seconds)


def span(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 120 else f"{minutes // 60} h {minutes % 60} min"


def lasted(stop: Incident) -> str:
    return f"{'on and off ' * stop.is_intermittent}for {span(max(stop.until - stop.at, 0.1))}"


def latency_title(key: str) -> str:
    """Of a key of `Digest.latencies`."""
    kind, _, name = key.partition(":")
    return _LATENCIES[kind].format(name)
