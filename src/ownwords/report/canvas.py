"""Drawing figures in one style."""

import io

from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.typing import ColorType

from ownwords.report.document import Figure


def panels(count: int, height: float = 3.6) -> tuple[Canvas, list[Axes]]:
    canvas = Canvas(figsize=(9.5, height), layout="constrained")
    return canvas, list(canvas.subplots(1, count, squeeze=False)[0])


def colour(number: int) -> ColorType:
    return colormaps["tab20"](2 * number % 20 + number // 10 % 2)


def legend(canvas: Canvas) -> None:
    """One for the whole figure, from its first panel."""
    handles, labels = canvas.axes[0].get_legend_handles_labels()
    canvas.legend(handles, labels, loc="outside right upper", frameon=False, fontsize="small")


def render(canvas: Canvas, name: str, caption: str) -> Figure:
    for axes in canvas.axes:
        axes.spines[["top", "right"]].set_visible(False)
    buffer = io.BytesIO()
    canvas.savefig(buffer, format="png", dpi=110)
    return Figure(name, caption, buffer.getvalue())
