"""Judges a bumper switch."""

from ...vocabulary import BumperReading, Finding, Judgment, Mount, Sector
from ..judge import Judge
from .settings import BumperSettings


class BumperJudge(Judge[BumperSettings, BumperReading]):
    """Its sector has no distance: the arbiter, which knows the footprint, puts it on the rim."""

    # A Bool has no frame to look up, and a bumper without a mount is the front one.
    needs_mount = has_stamps = False

    def forget(self) -> None:
        self.is_pressed = False

    def idle(self, now: float) -> Judgment | None:
        if not self.settings.on_change:
            return None
        return self.take(now, BumperReading(self.name, 0.0, self.is_pressed))

    def judge(self, reading: BumperReading, captured: float) -> Judgment:
        self.is_pressed = reading.pressed
        finding = Finding.OBSTACLE if reading.pressed else Finding.FREE
        label = "pressed" if reading.pressed else "free"
        sector = Sector(finding, (self.mount or Mount()).yaw, self.settings.field_of_view, 0.0)
        return self.judgment(captured, label=label, reason=label, sectors=(sector,), x=0.0, y=0.0)
