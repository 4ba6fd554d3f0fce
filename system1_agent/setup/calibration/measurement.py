"""One result of a calibration."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Measurement:
    name: str
    value: float | bool | None = None  # None if it could not be measured
    error: float | None = None  # None if the value is only the least that it may be
    unit: str = ""
    note: str = ""  # what it means, or how to drive so that it can be measured
    changes: dict[str, Any] = field(default_factory=dict)  # by the settings' dotted names

    def __str__(self) -> str:
        if self.value is None or isinstance(self.value, bool):
            shown = {None: "not measured", True: "yes", False: "no"}[self.value]
        elif self.error is None:
            shown = f"at least {self.value:.2f} {self.unit}"
        else:
            shown = f"{self.value:.3f} ± {math.ceil(self.error * 1000) / 1000:.3f} {self.unit}"
        return f"{self.name:27} {shown:23} {self.note}".rstrip()
