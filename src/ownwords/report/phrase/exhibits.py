"""The paper's Figures 4 to 8, and its case study."""

from collections.abc import Callable, Mapping, Sequence
from itertools import groupby
from pathlib import Path

import numpy as np

from ownwords.corpus.dialogue import Dialogue
from ownwords.metrics.rows import REPLIES
from ownwords.report.canvas import colour, legend, panels, render
from ownwords.report.document import Figure
from ownwords.report.results import STYLES, Results, Where

SIMULATED = ("simulation", "simulation-open")
FIGURES = {
    4: (SIMULATED, "bleu"),
    5: (SIMULATED, "slot_error"),
    6: (SIMULATED, "reward"),
    7: (SIMULATED, "success_rate"),
    8: (("real",), "bleu"),
}


def bar_charts(
    results: Results, published: Mapping[Where, float], methods: Sequence[str]
) -> list[Figure]:
    figures = []
    for number, (wanted, metric) in FIGURES.items():
        settings = [s for s in wanted if any((s, m, metric) in results for m in methods)]
        if not settings:
            continue
        shown = [method for method in methods if (settings[0], method, metric) in results]
        canvas, (axes,) = panels(1, height=2.8)
        width = 0.8 / len(settings)
        for offset, setting in enumerate(settings):
            value, low, high = np.array([results[setting, m, metric][:3] for m in shown]).T
            places = np.arange(len(shown)) + (offset + 0.5) * width - 0.4
            axes.bar(places, value, width, color=colour(offset), label=setting)
            axes.vlines(places, low, high, color="black", linewidth=1)
            theirs = [published.get((setting, method, metric), np.nan) for method in shown]
            if not np.isnan(theirs).all():
                axes.plot(
                    places, theirs, "D", color="black", markerfacecolor="white", label="paper"
                )
        axes.set_xticks(range(len(shown)), shown, fontsize="small")
        axes.set(ylabel=STYLES[metric].title)
        legend(canvas)
        caption = f"Figure {number}: {STYLES[metric].title}. Lines are 95% intervals over users."
        figures.append(render(canvas, f"phrase-figure-{number}", caption))
    return figures


def case_study(
    replies: Mapping[str, Path], user: str, dialogue: Dialogue, mark: Callable[[str], str]
) -> list[list[str]]:
    """Each method's reply to the start of the user's first dialogue, with gated phrases marked."""

    def marked(text: str, gates: Sequence[bool]) -> str:
        runs = groupby(zip(text.split(), gates, strict=True), key=lambda pair: pair[1])
        phrases = ((gated, " ".join(word for word, _ in run)) for gated, run in runs)
        return " ".join(mark(phrase) if gated else phrase for gated, phrase in phrases)

    logged = dialogue.messages[len(dialogue.before(0))]
    rows = [["Partner", " ".join(message.text for message in dialogue.before(0))]]
    rows.append(["Logged reply", marked(logged.text, logged.personal)])
    for method, folder in replies.items():
        turns = REPLIES.load([folder])
        first = turns[turns["user"] == user].iloc[0]
        rows.append([method, marked(first["reply"], first["personal"])])
    return rows
