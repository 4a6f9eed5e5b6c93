"""The report of the persona study."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ownwords.files import read_json
from ownwords.metrics.text import bleu_signature
from ownwords.report.document import Block, Bullets, Heading, Table, Text
from ownwords.report.figures import learning_curves
from ownwords.report.results import STYLES, Results
from ownwords.report.tables import DEGENERATE, score_table

Runs = Mapping[str, Mapping[str, Mapping[int, Mapping[str, Any]]]]
"""The folders of each setting, method, seed and stage."""

REPLIES = ("perplexity", "swap_gap", "bleu", "bleu_per_dialogue", "distinct_1", "distinct_2")
MODELS = ("diff_score", "delta_score", "mask_density", "mask_overlap")
ZEROED = ("diff_score_zeroed", "delta_score_zeroed")


def persona_report(results: Results, runs: Runs, summaries: Mapping[str, str]) -> list[Block]:
    blocks: list[Block] = []
    for setting, methods in runs.items():
        names = list(methods)
        unknown = results[setting, "unigram", "unknown_rate"]
        seeds = results[setting, names[0], "perplexity"].seeds
        blocks += [
            Heading(f"Results: {setting}"),
            Bullets([_finding(results, setting, method) for method in names]),
            score_table(results, setting, [*names, "unigram"], (*REPLIES, "reply_length")),
            Text(
                f"Under each figure is its 95% interval, by bootstrap over {unknown.users} users; "
                f"seeds: {seeds}. {unknown.value:.1%} of the held-out words are outside the "
                "vocabulary and count as one word. The swap gap is perplexity under other users' "
                f"models over that under one's own. BLEU is sacrebleu's, `{bleu_signature()}`."
            ),
            score_table(results, setting, names, MODELS + ZEROED),
            Text(
                "Diff and Δ score are in units of 10⁻¹⁰, with pruned weights at their stored "
                "values. Setting those to zero raises both, whatever the masks are; mask overlap "
                "says whether users' structures differ."
            ),
        ]
        if any(results.degenerate(setting, method) for method in names):
            blocks.append(Text(DEGENERATE))
    setting, methods = next(iter(runs.items()))
    first = {method: next(iter(seeds.values())) for method, seeds in methods.items()}
    rows = [[f"`{m}`", summaries[m], _dose(stages.get("tune"))] for m, stages in first.items()]
    return [
        *blocks,
        Heading("Training"),
        Table(["Method", "What it is", "Adaptation, chosen on validation users"], rows, prose=True),
        learning_curves(first, f"`{setting}`, first seed"),
    ]


def _finding(results: Results, setting: str, method: str) -> str:
    perplexity, gap = (results[setting, method, metric] for metric in ("perplexity", "swap_gap"))
    share = perplexity.value / results[setting, "unigram", "perplexity"].value
    personal = (
        f"Its models are personal: the swap gap lies in {gap.interval(STYLES['swap_gap'])}."
        if gap.low > 1
        else "A user's model suits them no better than another user's does."
    )
    quality = f"`{method}` has perplexity {perplexity.value:.2f}, {share:.0%} of a unigram model's."
    return f"{quality} {personal}"


def _dose(folder: Path | None) -> str:
    if folder is None:
        return "none"
    return "step size {learning_rate:g}, passes: {passes}".format(**read_json(folder / "dose.json"))
