"""Plane geometry for drawings. A point is a complex number, and a curve is a list of points."""

import math
from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise

# A long curve belongs to a large picture, which is shown scaled down.
_MOST_WAVES = 80


def bezier_points(controls: Sequence[complex]) -> list[complex]:
    """Return points along a chain of cubic Bézier curves."""
    points = [controls[0]]
    for start in range(0, len(controls) - 1, 3):
        a, b, c, d = controls[start : start + 4]
        steps = 1 if is_straight([a, b, c, d], 0.2) else 12
        for t in (step / steps for step in range(1, steps + 1)):
            points.append((1 - t) ** 3 * a + 3 * (1 - t) ** 2 * t * b + 3 * (1 - t) * t**2 * c + t**3 * d)
    return points


def _cross(first: complex, second: complex) -> float:
    return (first.conjugate() * second).imag


def is_straight(points: Sequence[complex], tolerance: float) -> bool:
    """Whether all points lie near the line through the first and the last."""
    chord = points[-1] - points[0]
    return all(abs(_cross(chord, point - points[0])) <= tolerance * abs(chord) for point in points)


def is_inside(point: complex, polygon: Sequence[complex]) -> bool:
    """Whether a point lies in a convex polygon."""
    return len({_cross(b - a, point - a) > 0 for a, b in pairwise([*polygon, polygon[0]])}) == 1


def after_leaving(curve: Sequence[complex], polygon: Sequence[complex]) -> list[complex]:
    """Return the rest of a curve that starts inside a convex polygon, from the border on."""
    first = next(k for k, point in enumerate(curve) if not is_inside(point, polygon))
    inner, outer = curve[max(first - 1, 0)], curve[first]
    while abs(outer - inner) > 0.1:
        middle = (inner + outer) / 2
        inner, outer = (middle, outer) if is_inside(middle, polygon) else (inner, middle)
    return [inner, *curve[first:]]


class Ruler:
    """A curve measured by the distance from its start."""

    def __init__(self, curve: Sequence[complex]) -> None:
        self._points = [curve[0], *(b for a, b in pairwise(curve) if a != b)]
        self._distances = [0.0, *accumulate(abs(b - a) for a, b in pairwise(self._points))]
        self.length = self._distances[-1]

    def at(self, distance: float, aside: float = 0) -> complex:
        """Return the point at a distance along the curve, moved aside at a right angle."""
        k = min(max(bisect_right(self._distances, distance), 1), len(self._points) - 1) - 1
        step = self._points[k + 1] - self._points[k]
        return self._points[k] + step / abs(step) * complex(distance - self._distances[k], aside)

    def up_to(self, distance: float) -> list[complex]:
        """Return the curve as far as a distance."""
        return [*self._points[: bisect_right(self._distances, distance)], self.at(distance)]

    def waved(self, wave: Callable[[float], float], period: float, samples: int) -> list[complex]:
        """Return the curve with a whole number of waves on it, each of which takes a phase in radians."""
        count = min(max(round(self.length / period), 1), _MOST_WAVES) * samples
        return [self.at(self.length * k / count, wave(math.tau * k / samples)) for k in range(count + 1)]
