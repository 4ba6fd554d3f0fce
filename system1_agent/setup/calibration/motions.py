"""What all sensors together show of a drive: the motion, the motors' answer, and who is late."""

from __future__ import annotations

import math

import numpy as np

from ...vocabulary import InputError
from .drive import Drive
from .fitting import Estimate
from .motors import Motors, fit_motors
from .sensors import SensorSurvey
from .tracks import LEAST_SPANS, by_odometry, commanded, is_echo, lag_of

ODOMETRY = "the odometry"  # no sensor's name has a space
SCALE_ERROR = 0.03  # of a wheel's radius, or of a range
WORST_DELAY = 0.2  # s of error, beyond which a fit says nothing


class Motions:
    """Each mapping is by the name of a sensor, with the odometry first."""

    def __init__(self, drive: Drive) -> None:
        if not any(any(command[1:]) for command in drive.commands):
            raise InputError("the robot was never told to move, so nothing was measured")
        self._types = {name: each.type for name, each in drive.settings.sensors.items()}
        streams = {ODOMETRY: drive.odometry, **drive.sensors}
        self.streams = {name: s for name, s in streams.items() if len(s.items) > LEAST_SPANS}
        self.is_echo = ODOMETRY in self.streams and is_echo(drive)
        if self.is_echo:
            del self.streams[ODOMETRY]
        self.seen = {ODOMETRY: by_odometry(drive.odometry)} if ODOMETRY in self.streams else {}
        reference = self.seen.get(ODOMETRY) or commanded(drive)
        self.surveys = {n: SensorSurvey(drive, n, reference) for n in self.streams if n != ODOMETRY}
        self.seen |= {name: each.motion for name, each in self.surveys.items()}
        times, x, _, turn = np.array(drive.commands).T
        self.driving: dict[str, Motors] = {}
        self.turning: dict[str, Motors] = {}
        for name, (shift, turned) in self.seen.items():
            # A ranger that looks aslant may see a wall come nearer faster than the robot drives.
            is_aslant = self._is_ranger(name) and abs(math.sin(self.surveys[name].mount.yaw)) > 0.2
            if shift and not is_aslant and (found := fit_motors(shift.along_x, times, x)):
                self.driving[name] = found
            if turned and (found := fit_motors(turned, times, turn)):
                self.turning[name] = found
        if not self.driving and not self.turning:
            echo = "; its odometry only repeats the commands" * self.is_echo
            raise InputError(f"no sensor shows that the robot moved as it was told{echo}")
        self.witness = next(iter(self.driving or self.turning))
        if self.witness != ODOMETRY:
            fits = self.driving or self.turning
            self.witness = min(
                fits, key=lambda name: (self._is_ranger(name), fits[name].delay.error)
            )
        self.lags = self._lags()

    def _is_ranger(self, name: str) -> bool:
        return self._types.get(name) in ("range", "depth", "cloud")

    def _lags(self) -> dict[str, Estimate]:
        """How late each one's stamps are, against those that show the motion soonest."""
        lags, witness = {self.witness: Estimate(0.0, 0.0)}, self.seen[self.witness]
        for name in (each for each in self.seen if each != self.witness):
            if found := list(filter(None, map(lag_of, self.seen[name], witness))):
                lags[name] = found[-1][0]  # by the turn where there is one, which no skid delays
            elif name in self.turning and self._is_ranger(self.witness):
                # A gyroscope and a sonar share no motion, but the motors are the same.
                own, other = self.turning[name].delay, self.driving[self.witness].delay
                lags[name] = Estimate(own.value - other.value, math.hypot(own.error, other.error))
        # What a ranger faces may itself have moved.
        trusted = [name for name in lags if name == self.witness or not self._is_ranger(name)]
        soonest = min(trusted, key=lambda name: sum(lags[name]))
        lead, doubt = lags[soonest]
        return {
            name: Estimate(value - lead, math.hypot(error, doubt) * (name != soonest))
            for name, (value, error) in lags.items()
        }

    def sharp(self, name: str, seconds: float) -> float:
        """The least that a change of speed took, if a lidar's sweep smears it to `seconds`."""
        return math.sqrt(max(max(seconds, 0.0) ** 2 - 0.75 * self.streams[name].sweep ** 2, 0.0))

    def brakes_by(self) -> str:
        """What shows the braking best; empty if nothing does."""
        fits = {
            name: each
            for name, each in self.driving.items()
            if each.delay.error < WORST_DELAY
            and (each.stops or each.fall.error < each.fall.value / 4)
        }
        best = (
            ODOMETRY if ODOMETRY in fits else min(fits, key=lambda n: sum(fits[n].fall), default="")
        )
        for name, each in fits.items():  # wheels that skid stop sooner than the robot
            took = self.sharp(name, (each.fall.value - each.fall.error) * each.speed)
            if took > sum(fits[best].fall) * fits[best].speed:
                best = name
        return best

    def scale(self, name: str) -> float:
        """Below 1 if a lidar shows that this one overstates distances."""
        lidars = (self.seen[n] for n in self.seen if self._types.get(n) == "scan" and n != name)
        found = filter(None, (lag_of(each.shift, self.seen[name].shift) for each in lidars))
        return min(
            [1.0, *(gain.value for _, gain in found if gain.error < SCALE_ERROR < gain.value)]
        )
