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
from ..digest import Digest, is_news
from ..moments import Drive, Moment
from ..wording import duration, lasted, latency_title, span
from .album import Album
from .maps import Route, close_up
from .timeline import Timeline

MAX_EVENTS = 200
MAX_TEXT = 20_000
_UNSEEN = ("Cc", "Cf", "Cs")  # controls, those that turn text round, and halves of letters


class Report:
    """Give it each moment, then `write` it. Its memory does not grow with the drive."""

    def __init__(self, drive: Drive, start: float = 0.0, end: float = math.inf) -> None:
        self.digest = Digest(start, end)
        self._drive, self.settings = drive, drive.settings
        self._timeline, self._route, self._album = Timeline(start), Route(), Album()
        self._events: deque[tuple[float, Event]] = deque(maxlen=MAX_EVENTS)

    def take(self, moment: Moment) -> None:
        digest, incidents = self.digest, self.digest.incidents
        known = incidents.count
        self._album.see(moment.frames)
        if digest.take(moment):
            self._timeline.take(digest.at, moment.step.decision)
            self._route.take(moment)
            self._events.extend((digest.at, e) for e in moment.step.events if is_news(e))
            for back in range(min(incidents.count - known, len(incidents.kept)), 0, -1):
                self._album.add(incidents.kept[-back], incidents.kept[0].number)
        self._album.advance(digest.at)

    def html(self) -> str:
        self._album.advance(math.inf)
        environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader(Path(__file__).parent),
            autoescape=True,
            finalize=_visible,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        environment.filters.update({f.__name__: f for f in (duration, lasted, latency_title, span)})
        settings, digest = self.settings, self.digest
        return environment.get_template("page.html").render(
            drive=self._drive,
            digest=digest,
            incidents=digest.incidents,
            timeline=self._timeline,
            route=self._route.draw(digest.incidents.kept, settings.confidence.sure),
            close_up=lambda incident: close_up(incident, settings.robot, settings.confidence.sure),
            photos=self._album.photos,
            events=self._events,
            mode=settings.mode,
            settings=yaml.safe_dump(settings.to_dict(), sort_keys=False, default_flow_style=None),
        )

    def write(self, file: Path) -> None:
        page, draft = self.html(), file.with_name(f".{file.name}.part")
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            try:
                draft.write_text(page, encoding="utf-8")
                draft.replace(file)
            finally:
                draft.unlink(missing_ok=True)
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
