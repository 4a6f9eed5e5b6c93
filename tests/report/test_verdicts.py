import numpy as np
import pytest
from scipy import stats

from ownwords.metrics.comparison import Difference, corrected, difference
from ownwords.metrics.measure import mean
from ownwords.metrics.scoreboard import Cell, Scoreboard
from ownwords.report.findings import verdict_blocks
from ownwords.report.persona.claims import cmaml_claims
from ownwords.report.results import Published, Results
from ownwords.report.verdicts import Claim, Comparison, beats, judge_claims

USERS = 60
HARDNESS = np.random.default_rng(0).normal(0, 5, USERS)  # far larger than any effect below


def results_of(folder, scores):
    """`scores` has, for each (setting, method), each metric's values as [seeds, users]."""
    board = Scoreboard(400)
    for (setting, method), metrics in scores.items():
        seeds = range(len(next(iter(metrics.values()))))
        runs = {seed: {name: mean(rows[seed]) for name, rows in metrics.items()} for seed in seeds}
        board.add(Cell("persona", setting, method), list(map(str, range(USERS))), runs)
    board.save(folder)
    return Results.load(folder, "persona")


def users(seed, *effects, noise=0.5):
    draws = np.random.default_rng(seed).normal(0, noise, USERS)
    return [30 + HARDNESS + draws - draws.mean() + effect for effect in effects]


def test_each_verdict_comes_out(tmp_path):
    effects = {"ours": 0, "worse": 1, "better": -1, "alike": 0.02, "emptied": 1}
    scores = {("full", m): {"perplexity": users(n, e)} for n, (m, e) in enumerate(effects.items())}
    scores["full", "emptied"]["empty_layer_rate"] = [np.ones(USERS)]
    expected = {
        ("worse",): "holds",
        ("better",): "fails",
        ("alike",): "inconclusive",
        ("worse", "alike"): "inconclusive",
        ("worse", "alike", "better"): "fails",
        ("worse", "absent"): "not testable",
        ("emptied",): "not testable",
    }
    claims = [Claim("", beats("full", "ours", others, "perplexity")) for others in expected]
    claims.append(Claim("", claims[0].comparisons, obstacle="Too little data."))
    verdicts = judge_claims(claims, results_of(tmp_path, scores))
    assert [verdict.outcome for verdict in verdicts] == [*expected.values(), "not testable"]
    assert verdicts[4].weakest.comparison.label == "`ours` − `better`"
    assert verdicts[4].weakest.difference.value == pytest.approx(1, abs=1e-3)
    assert [v.reason for v in verdicts[5:]] == [
        "`absent` was not run in `full`.",
        "`emptied` is degenerate in `full`.",
        "Too little data.",
    ]


def test_a_lead_that_depends_on_the_seed_is_inconclusive(tmp_path):
    scores = {
        ("full", "base"): {"bleu": users(0, 0, 0, 0)},
        ("full", "steady"): {"bleu": users(1, 1, 1.1, 0.9)},
        ("full", "lucky"): {"bleu": users(2, 4, -1, 0)},
    }
    claims = [Claim("", beats("full", method, ["base"], "bleu")) for method in ("steady", "lucky")]
    verdicts = judge_claims(claims, results_of(tmp_path, scores))
    assert [verdict.outcome for verdict in verdicts] == ["holds", "inconclusive"]
    assert verdicts[0].weakest.difference.seeds == 3


def test_a_score_is_compared_with_a_bound(tmp_path):
    results = results_of(tmp_path, {("full", "m"): {"mask_overlap": [np.full(USERS, 0.9)]}})
    terms = ((1, ("full", "m", "mask_overlap")),)
    claims = [Claim("", [Comparison("", terms, -1, -bound)]) for bound in (0.95, 0.9, 0.8)]
    outcomes = [verdict.outcome for verdict in judge_claims(claims, results)]
    assert outcomes == ["holds", "inconclusive", "fails"]


def test_a_difference_agrees_with_scipys_t_tests(tmp_path):
    (a,), (b,) = users(1, 0.2), users(2, 0)
    results = results_of(tmp_path, {("full", "a"): {"bleu": [a]}, ("full", "b"): {"bleu": [b]}})
    (verdict,) = judge_claims([Claim("", beats("full", "a", ["b"], "bleu"))], results)
    found = verdict.weakest.difference
    assert found[1:3] == pytest.approx(stats.ttest_rel(a, b).confidence_interval(), abs=0.02)
    by_seed = np.array([0.5, 1.5, 0.7])
    assert difference(np.zeros(9), by_seed, USERS).p == pytest.approx(
        stats.ttest_1samp(by_seed, 0).pvalue
    )


def test_p_values_are_corrected_for_their_number():
    found = corrected([Difference(1, 0, 2, p, 1) for p in (0.01, 0.04, 0.5)])
    assert [each.p for each in found] == pytest.approx([0.03, 0.06, 0.5])


def test_the_claims_read_the_papers_own_figures_the_right_way_round(tmp_path):
    scores, tasks = {}, {"10-shot": {"dialogues": 50}, "15-shot": {"dialogues": 100}}
    for (setting, method, metric), value in Published.load("persona").values.items():
        scores.setdefault((setting, method), {})[metric] = [np.full(USERS, value)]
    verdicts = judge_claims(cmaml_claims(tasks, []), results_of(tmp_path, scores))
    assert [verdict.outcome for verdict in verdicts] == [
        "inconclusive",  # personality: level with ATAML
        "fails",  # quality: Seq2seq-F has the lowest perplexity
        *["holds"] * 2,
        "fails",  # Speaker has a higher C score than Seq2seq
        *["holds"] * 4,
        *["not testable"] * 2,  # the paper reports no masks, and has no unpruned control
        "fails",  # three of the four methods have a higher perplexity with 15 dialogues
        "fails",  # Speaker-F has a higher C score than PAML with 15
        *["holds"] * 3,
    ]
    text = str(verdict_blocks(verdicts, Published.load("persona").values, Results.styles))
    assert text.count("The paper's own figures go against") == 4


def test_caps_that_remove_almost_nothing_cannot_test_the_effect_of_more_data():
    tasks = {"10-shot": {"dialogues": 5711}, "15-shot": {"dialogues": 5766}}
    obstacles = [claim.obstacle for claim in cmaml_claims(tasks, []) if claim.obstacle]
    assert obstacles == ["The two caps differ by only 55 of 5,766 training dialogues."]
