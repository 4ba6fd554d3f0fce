"""Round numbers along an axis."""

import math


def round_step(span: float, most: int) -> float:
    """The least of 1, 2 or 5 times a power of ten that cuts the span into at most `most` pieces."""
    least = max(span, 1e-3) / most
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)


def ticks(low: float, high: float, most: int) -> list[float]:
    step = round_step(high - low, most)
    return [round(n * step, 6) for n in range(math.ceil(low / step), math.floor(high / step) + 1)]
