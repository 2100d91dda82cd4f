"""Draws the gain against the number of contributors."""

import math
from html import escape

from spina.evaluation.statistics import Interval

_LEFT, _RIGHT, _TOP, _BOTTOM = 70, 620, 45, 285


def draw(curve: dict[int, Interval], name: str) -> str:
    """An SVG picture: the mean gain as a line, in the band of its confidence interval, over a logarithmic axis."""
    fewest, most = min(curve), max(curve)
    step = 0.05 if max(gain.high for gain in curve.values()) > 0.08 else 0.02
    floor = math.floor(min(0, *(gain.low for gain in curve.values())) / step)
    ceiling = math.ceil(max(step, *(gain.high for gain in curve.values())) / step)

    def x(members: int) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * math.log(members / fewest) / (math.log(most / fewest) or 1), 1)

    def y(gain: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * (gain / step - floor) / (ceiling - floor), 1)

    line, highs, lows = (
        [f"{x(members)},{y(getattr(gain, edge))}" for members, gain in curve.items()]
        for edge in ("mean", "high", "low")
    )
    title = f"{escape(name)}: gain in nDCG@10 over the engine's order, with its 95% interval"
    parts = [
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 650 340" font-family="sans-serif" font-size="13"',
        f' text-anchor="middle"><title>{title}</title><rect width="650" height="340" fill="white"/>',
        f'<text x="340" y="24">{title}</text><text x="340" y="328">other members who did the task</text>',
    ]
    for tick in range(floor, ceiling + 1):
        level = y(tick * step)
        parts.append(f'<path d="M{_LEFT} {level}H{_RIGHT}" stroke="{"#dddddd" if tick else "#222222"}"/>')
        parts.append(f'<text x="{_LEFT - 30}" y="{level + 4}">{tick * step:+.2f}</text>')
    parts += [f'<text x="{x(members)}" y="{_BOTTOM + 20}">{members}</text>' for members in curve]
    parts.append(f'<polygon points="{" ".join(highs + lows[::-1])}" fill="#1f6fb2" opacity="0.2"/>')
    parts.append(f'<polyline points="{" ".join(line)}" fill="none" stroke="#1f6fb2" stroke-width="2"/>')
    return "\n".join([*parts, "</svg>\n"])
