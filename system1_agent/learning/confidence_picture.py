"""Draws accuracy against confidence, as SVG, which needs no plotting library."""

from html import escape

from .confidence import Predictions

_LEFT, _TOP, _SIDE = 70, 50, 400


def confidence_picture(outcomes: Predictions, title: str, threshold: float | None) -> str:
    parts = [
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 520 520" font-family="sans-serif" '
        'font-size="13" text-anchor="middle"><rect width="520" height="520" fill="white"/>',
        _text(0.5, 1.08, title),
        _text(0.5, -0.12, "confidence (each dot names its number of judgments)"),
        f'<text transform="translate(22 {_TOP + _SIDE // 2}) rotate(-90)">accuracy</text>',
        _line([(0, 0), (1, 1)], "#888", dashed=True),
    ]
    for tick in (step / 5 for step in range(6)):
        parts += [_line([(tick, 0), (tick, 1)], "#ddd"), _text(tick, -0.05, f"{tick:.1f}")]
        parts += [_line([(0, tick), (1, tick)], "#ddd"), _text(-0.05, tick - 0.01, f"{tick:.1f}")]
    if threshold is not None:
        parts.append(_line([(threshold, 0), (threshold, 1)], "#c33", dashed=True))
        parts.append(_text(threshold - 0.13, 0.02, f"threshold {threshold:.2f}"))
    bands = outcomes.bands()
    parts.append(_line([(band.confidence, band.accuracy) for band in bands], "#26a"))
    for band in bands:
        x, y = _place(band.confidence, band.accuracy)
        parts.append(f'<circle cx="{x}" cy="{y}" r="4" fill="#26a"/>')
        parts.append(_text(band.confidence, band.accuracy + 0.02, str(band.judgments)))
    return "\n".join([*parts, "</svg>\n"])


def _place(confidence: float, accuracy: float) -> tuple[int, int]:
    return round(_LEFT + confidence * _SIDE), round(_TOP + (1 - accuracy) * _SIDE)


def _text(confidence: float, accuracy: float, words: str) -> str:
    x, y = _place(confidence, accuracy)
    return f'<text x="{x}" y="{y}">{escape(words)}</text>'


def _line(points: list[tuple[float, float]], colour: str, dashed: bool = False) -> str:
    places = " ".join("{},{}".format(*_place(*point)) for point in points)
    dashes = ' stroke-dasharray="5"' if dashed else ""
    return f'<polyline points="{places}" fill="none" stroke="{colour}"{dashes}/>'
