"""The report's figures."""

import io
from collections.abc import Mapping
from pathlib import Path

import pandas as pd
from matplotlib import colormaps
from matplotlib.figure import Figure as Canvas

from ownwords.report.document import Figure

COLOURS = [colormaps["tab10"](number) for number in range(10)]


def render(canvas: Canvas, name: str, caption: str) -> Figure:
    for axes in canvas.axes:
        axes.spines[["top", "right"]].set_visible(False)
    buffer = io.BytesIO()
    canvas.savefig(buffer, format="png", dpi=110)
    return Figure(name, caption, buffer.getvalue())


def learning_curves(runs: Mapping[str, Mapping[str, Path]], where: str) -> Figure:
    """`runs` has each method's artifacts by stage. Methods trained as one share a line."""
    trainings: dict[tuple[Path, ...], list[str]] = {}
    for method, stages in runs.items():
        folders = [stages[s] for s in ("supervised", "pretrain", "joint") if s in stages]
        trainings.setdefault(tuple(folders), []).append(method)
    canvas = Canvas(figsize=(9.5, 3.8), layout="constrained")
    left, right = canvas.subplots(1, 2)
    for number, (phases, methods) in enumerate(trainings.items()):
        colour, epochs, label = COLOURS[number % len(COLOURS)], 0.0, ", ".join(methods)
        for folder in phases:
            curve = pd.read_csv(folder / "curve.csv")
            if curve.empty:
                continue
            curve["epoch"] += epochs
            epochs, valid = curve["epoch"].iloc[-1], curve.dropna()
            left.plot(curve["epoch"], curve["train_loss"], color=colour, linewidth=1)
            right.plot(valid["epoch"], valid["valid_perplexity"], "o-", color=colour, label=label)
            label = "_"
    left.set(xlabel="Epoch", ylabel="Training loss")
    right.set(xlabel="Epoch", ylabel="Validation perplexity")
    canvas.legend(loc="outside right upper", frameon=False, fontsize="small")
    caption = (
        f"Learning curves in {where}. A line breaks between supervised training, pretraining and "
        "joint training. The first validates on all validation dialogues; the other two on each "
        "user's first, after adapting to the rest, so their levels do not compare."
    )
    return render(canvas, "learning-curves", caption)
