"""Tables of scores."""

from collections.abc import Sequence

from ownwords.report.document import Entry, Table
from ownwords.report.results import STYLES, Results

DEGENERATE = "† Degenerate: pruning left a layer of some user's private network without edges."


def entry(results: Results, setting: str, method: str, metric: str) -> Entry:
    score, style = results.get(setting, method, metric), STYLES[metric]
    if score is None:
        return Entry("–")
    mark = " †" if results.degenerate(setting, method) else ""
    return Entry(style.show(score.value) + mark, tuple(filter(None, [score.interval(style)])))


def score_table(
    results: Results, setting: str, methods: Sequence[str], metrics: Sequence[str]
) -> Table:
    rows = [
        [Entry(f"`{method}`"), *(entry(results, setting, method, metric) for metric in metrics)]
        for method in methods
        if any(results.get(setting, method, metric) for metric in metrics)
    ]
    return Table(["Method", *(STYLES[metric].title for metric in metrics)], rows)
