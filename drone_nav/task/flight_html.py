"""A flight's view in a notebook."""

from html import escape
from typing import TYPE_CHECKING

from drone_nav.task.plan_text import format_step

if TYPE_CHECKING:
    from drone_nav.task.flight import Flight

MARGIN_M = 0.4


def format_flight_html(flight: Flight) -> str:
    """Return an HTML fragment with the outcome, the plan and an SVG of the trail, north up."""
    points = flight.positions * (1, -1)
    side_m = (points.max(axis=0) - points.min(axis=0)).max() + 2 * MARGIN_M
    left, top = (points.max(axis=0) + points.min(axis=0) - side_m) / 2
    trail = " ".join(f"{x:.2f},{y:.2f}" for x, y in points)
    markers = "".join(
        f'<circle cx="{x:.2f}" cy="{y:.2f}" r="{side_m / 40:.3f}" fill="{colour}"/>'
        for (x, y), colour in ((points[0], "#fff"), (points[-1], "#ff28c8"))
    )
    plan_steps = flight.plan.steps if flight.plan else ()
    steps = "".join(f"<li>{escape(format_step(step))}</li>" for step in plan_steps)
    return (
        '<div style="display: flex; gap: 1em">'
        f'<svg width="200" height="200" viewBox="{left:.2f} {top:.2f} {side_m:.2f} {side_m:.2f}" '
        'style="background: #39424b; flex: none" role="img" aria-label="The flight from above">'
        f'<polyline points="{trail}" fill="none" stroke="#ff28c8" '
        f'stroke-width="{side_m / 80:.3f}"/>'
        f"{markers}</svg>"
        f'<div class="tex2jax_ignore mathjax_ignore"><b>{escape(flight.id)}</b>: '
        f"{escape(flight.format_outcome())}<ol>{steps}</ol>"
        f"<small>North is up, the start is white, and the square is {side_m:.1f} m wide.</small>"
        "</div></div>"
    )
