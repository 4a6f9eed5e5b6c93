"""Tables of scores, for the page and for LaTeX."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ownwords.report.document import Block, Entry, Heading, Table, Text
from ownwords.report.results import Results, Where

DEGENERATE = "† Degenerate: pruning left a layer of some user's private network without edges."
_LATEX = {
    "−": "$-$",
    "Δ": r"$\Delta$",
    "†": r"$\dagger$",
    "±": r"$\pm$",
    "–": "--",
    "\\": r"\textbackslash{}",
}


@dataclass(frozen=True)
class ScoreTable:
    """A row for each method, and a column for each setting and metric, as far as they were run."""

    title: str
    results: Results
    published: Mapping[Where, float]
    settings: Sequence[str]
    methods: Sequence[str]
    metrics: Sequence[str]
    note: str = ""
    generated: bool = False

    def blocks(self) -> list[Block]:
        columns, methods = self._shape()
        if not methods:
            return []
        rows = [
            [Entry(f"`{method}`"), *(self._entry((s, method, metric)) for s, metric in columns)]
            for method in methods
        ]
        return [Heading(self.title, 3), Table(self._header(), rows), *map(Text, self._notes())]

    def latex(self) -> str:
        """For booktabs."""
        columns, methods = self._shape()
        if not methods:
            return ""
        rows = [[method, *(self._brief((s, method, m)) for s, m in columns)] for method in methods]
        header, *body = (" & ".join(map(_escape, row)) + r" \\" for row in [self._header(), *rows])
        quoted = any((s, method, m) in self.published for s, m in columns for method in methods)
        sentences = [
            f"{self.title.split(': ')[-1].capitalize()}.",
            "The data is generated." * self.generated,
            "Square brackets hold 95% intervals over users.",
            "Round brackets hold the published figures." * quoted,
            *self._notes(),
        ]
        caption = _escape(" ".join(filter(None, sentences)))
        lines = [
            r"\begin{table*}\centering",
            rf"\resizebox{{\textwidth}}{{!}}{{\begin{{tabular}}{{l{'r' * len(columns)}}}",
            r"\toprule",
            header,
            r"\midrule",
            *body,
            r"\bottomrule",
            r"\end{tabular}}",
            rf"\caption{{{caption}}}",
            r"\end{table*}",
        ]
        return "\n".join(lines) + "\n\n"

    def _shape(self) -> tuple[list[tuple[str, str]], list[str]]:
        def run(setting: str, method: str, metric: str) -> bool:
            return (setting, method, metric) in self.results

        wanted = [(setting, metric) for setting in self.settings for metric in self.metrics]
        columns = [(s, m) for s, m in wanted if any(run(s, method, m) for method in self.methods)]
        return columns, [who for who in self.methods if any(run(s, who, m) for s, m in columns)]

    def _notes(self) -> list[str]:
        columns, methods = self._shape()
        marked = any(self.results.degenerate(s, method) for s, _ in columns for method in methods)
        return [note for note in (self.note, DEGENERATE * marked) if note]

    def _published(self, where: Where) -> str:
        return f"{self.published[where]:g}".replace("-", "−")

    def _header(self) -> list[str]:
        several = len(self.settings) > 1
        return [
            "Method",
            *(f"{s}: " * several + self.results.styles[m].title for s, m in self._shape()[0]),
        ]

    def _value(self, where: Where) -> str:
        score, style = self.results.get(where), self.results.styles[where[2]]
        if score is None:
            return "–"
        spread = f" ± {style.show(score.spread())}" if len(score.by_seed) > 1 else ""
        return style.show(score.value) + spread + " †" * self.results.degenerate(*where[:2])

    def _entry(self, where: Where) -> Entry:
        score, style, notes = self.results.get(where), self.results.styles[where[2]], []
        if score and score.low != score.high:
            notes.append(style.interval(score.low, score.high))
        if where in self.published:
            notes.append(f"paper: {self._published(where)}")
        return Entry(self._value(where), tuple(notes))

    def _brief(self, where: Where) -> str:
        score, style, text = (
            self.results.get(where),
            self.results.styles[where[2]],
            self._value(where),
        )
        if score and score.low != score.high:
            text += f" [{style.show(score.low)}, {style.show(score.high)}]"
        return text + (f" ({self._published(where)})" if where in self.published else "")


def _escape(text: str) -> str:
    return re.sub(r"[−Δ†±–\\&%$#_{}]", lambda found: _LATEX.get(found[0], f"\\{found[0]}"), text)
