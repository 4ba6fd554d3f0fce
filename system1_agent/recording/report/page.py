"""Gathers what the page shows as a drive passes, and fills in the template."""

from __future__ import annotations

import math
import unicodedata
from collections import deque
from pathlib import Path

import jinja2
import yaml
from markupsafe import Markup

from ...vocabulary import Event, InputError
from ...vocabulary.files import write_whole
from ..moments import Moment, Recording
from ..replay.advice import Advice
from ..replay.summary import DriveSummary, is_news
from ..replay.wording import cost, duration, headline, lasted, latency_title, span
from .maps import RouteTracker, close_up
from .photos import IncidentPhotos
from .timeline import Timeline

MAX_EVENTS = 200
MAX_TEXT = 20_000
_UNSEEN = ("Cc", "Cf", "Cs")  # controls, those that turn text round, and halves of letters


class ReportPage:
    """Give it each moment, then `write` it. Its memory does not grow with the drive."""

    def __init__(self, drive: Recording, start: float = 0.0, end: float = math.inf) -> None:
        self.summary = DriveSummary(start, end)
        self._drive, self.settings = drive, drive.settings
        self._timeline, self._route, self._photos = (
            Timeline(start),
            RouteTracker(),
            IncidentPhotos(drive.settings),
        )
        self.advice: list[Advice] = []
        self._events: deque[tuple[float, Event]] = deque(maxlen=MAX_EVENTS)

    def take(self, moment: Moment) -> None:
        summary, incidents = self.summary, self.summary.incidents
        known = incidents.count
        self._photos.see(moment.frames, moment.step.judgments)
        if summary.take(moment):
            self._timeline.take(summary.at, moment.step.decision)
            self._route.take(moment)
            self._events.extend((summary.at, e) for e in moment.step.events if is_news(e))
            for back in range(min(incidents.count - known, len(incidents.kept)), 0, -1):
                self._photos.add(incidents.kept[-back], incidents.kept[0].number)
        self._photos.advance(summary.at)

    def html(self) -> str:
        self._photos.advance(math.inf)
        environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader(Path(__file__).parent),
            autoescape=True,
            finalize=_visible,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        environment.filters.update(
            {f.__name__: f for f in (duration, headline, lasted, latency_title, span)}
        )
        settings, summary = self.settings, self.summary
        return environment.get_template("page.html").render(
            drive=self._drive,
            summary=summary,
            cost=cost(summary),
            incidents=summary.incidents,
            timeline=self._timeline,
            route=self._route.draw(summary.incidents.kept, settings.confidence.sure),
            close_up=lambda incident: close_up(incident, settings.robot, settings.confidence.sure),
            photos=self._photos.photos,
            events=self._events,
            advice=self.advice,
            sure=settings.confidence.sure,
            mode=settings.mode,
            settings=yaml.safe_dump(settings.to_dict(), sort_keys=False, default_flow_style=None),
        )

    def write(self, file: Path) -> None:
        page = self.html().encode()
        try:
            write_whole(file, page, is_private=False)
        except OSError as error:
            raise InputError(f"{file} cannot be written: {error.strerror}") from None


def _visible(value: object) -> object:
    """Escaping keeps text from becoming markup. This keeps it from hiding or reordering any."""
    if isinstance(value, Markup) or not isinstance(value, str | Path):
        return value
    text = str(value)
    if text.isascii() and text.isprintable():
        return text
    return "".join(
        "\ufffd"
        if unicodedata.category(each) in _UNSEEN and each not in "\n\t\u200c\u200d"
        else each
        for each in text[:MAX_TEXT]
    )
