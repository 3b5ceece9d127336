"""Any picture of a report as SVG."""

from .escaping import visible
from .parts import Drawing, HeatMap, Plot
from .plots import chart_svg
from .svg import drawing_svg


def picture_svg(picture: Drawing | Plot | HeatMap) -> str:
    """Return a picture as an SVG document."""
    return drawing_svg(picture) if isinstance(picture, Drawing) else chart_svg(picture)


def picture_name(picture: Drawing | Plot | HeatMap) -> str:
    """Say what a picture shows, for a reader who cannot see it."""
    if isinstance(picture, Drawing):
        return "picture of the model"
    if isinstance(picture, Plot):
        return visible(f"plot of {picture.y_label} against {picture.x_label}")
    return visible(f"heat map of {picture.row_label} by {picture.column_label}")
