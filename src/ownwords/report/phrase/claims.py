"""What the personalized-decoder paper claims, as comparisons between results."""

from collections.abc import Mapping
from itertools import pairwise

from ownwords.report.results import STYLES, Where
from ownwords.report.verdicts import Claim, Comparison, beats

FAMILIES = [("pt-s2s", "s2s", ["st-s2s", "st-e-s2s"]), ("pt-hred", "hred", ["st-hred"])]
"""Phrase-level transfer, no transfer, and sentence-level transfer, on one base model."""

SCORES = ("bleu", "reward", "success_rate")


def phrase_claims(published: Mapping[Where, float]) -> list[Claim]:
    def ordering(setting: str, metric: str) -> Claim:
        values = {m: v for (s, m, name), v in published.items() if (s, name) == (setting, metric)}
        order = sorted(values, key=lambda method: -STYLES[metric].better * values[method])
        sign = " > " if STYLES[metric].better > 0 else " < "
        chain = sign.join(f"`{method}`" for method in order)
        steps = [each for a, b in pairwise(order) for each in beats(setting, a, [b], metric)]
        return Claim(
            f"{STYLES[metric].title} in `{setting}` has the paper's ordering: {chain}.", steps
        )

    def over_sentences(setting: str, *metrics: str) -> list[Comparison]:
        return [each for pt, _, st in FAMILIES for each in beats(setting, pt, st, *metrics)]

    return [
        Claim(
            "Phrase-level transfer beats sentence-level transfer.",
            over_sentences("simulation", *SCORES),
        ),
        Claim(
            "Phrase-level transfer beats no transfer.",
            [
                each
                for pt, alone, _ in FAMILIES
                for each in beats("simulation", pt, [alone], *SCORES)
            ],
        ),
        Claim(
            "Sentence-level transfer is negative: it does worse than no transfer.",
            [each for _, alone, st in FAMILIES for each in beats("simulation", alone, st, *SCORES)],
        ),
        Claim(
            "A shared decoder uses other users' personal information; the personalized one less. "
            "(The leak rate is ours.)",
            [
                c
                for pt, _, st in FAMILIES
                for c in beats("simulation", pt, st[:1], "slot_error", "leak_rate")
            ],
        ),
        *(ordering("simulation", metric) for metric in (*SCORES, "slot_error")),
        Claim(
            "In `real`, sentence-level transfer beats no transfer.",
            [
                c
                for _, alone, st in FAMILIES
                for each in st
                for c in beats("real", each, [alone], "bleu")
            ],
        ),
        Claim(
            "In `real`, phrase-level transfer beats sentence-level transfer.",
            over_sentences("real", "bleu"),
        ),
        ordering("real", "bleu"),
        Claim(
            "In `real`, `pt-hred` improves on the BLEU of `st-hred` by 7.5%, or more.",
            [
                Comparison(
                    "`pt-hred` − 1.075 × `st-hred`",
                    ((1, ("real", "pt-hred", "bleu")), (-1.075, ("real", "st-hred", "bleu"))),
                )
            ],
        ),
    ]
