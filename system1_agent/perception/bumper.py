"""Judges a bumper switch."""

from ..settings.rangers import BumperSettings
from ..vocabulary import BumperReading, Finding, Judgment, Mount, Sector
from .judge import Judge


class BumperJudge(Judge[BumperSettings, BumperReading]):
    """Its sector has no distance: the arbiter, which knows the footprint, puts it on the rim."""

    # A Bool has no frame to look up, and a bumper without a mount is the front one.
    needs_mount = False

    def forget(self) -> None:
        """A switch needs no filter."""

    def judge(self, reading: BumperReading, captured: float) -> Judgment:
        finding = Finding.OBSTACLE if reading.pressed else Finding.FREE
        label = "pressed" if reading.pressed else "free"
        sector = Sector(finding, (self.mount or Mount()).yaw, self.settings.field_of_view, 0.0)
        return self.judgment(captured, label=label, reason=label, sectors=(sector,), x=0.0, y=0.0)
