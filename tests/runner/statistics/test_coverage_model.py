"""The chances behind coverage, against Bayes' rule worked out in full on a few units."""

from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest
from pytest import approx
from scipy import special, stats

from promptls.runner.statistics import causes as causes_module
from promptls.runner.statistics import probing
from promptls.runner.statistics.case_history import CaseHistory
from promptls.runner.statistics.causes import IS_UNSTABLE, STRAY_FAILURES, STRAY_PASSES, Causes
from promptls.runner.statistics.explanations import Explanations

LEVELS = np.eye(len(STRAY_PASSES))


def flags(*rows):
    return np.array([[mark == "x" for mark in row] for row in rows])


def chances_of(causes, case, tried):
    return special.expit(causes.log_odds(case, tried))


def saying(ratios, level=0, size=1):
    return causes_module.Testimony(
        np.arange(len(ratios)), np.array(ratios, float), LEVELS[level], np.eye(6)[size]
    )


def test_a_cause_is_an_absent_unit_a_present_one_always_or_absent_twins():
    causes = Causes(2, 5)
    tried = causes.worth_trying([], [frozenset({0, 1})])
    assert (tried.tolist(), causes.always) == ([0, 1, 2, 3, 4, 5], 4)
    at_work = causes.at_work(tried, flags("..", "x.", ".x", "xx"))
    assert at_work.tolist() == flags(".x.x", "..xx", "x.x.", "xx..", "xxxx", "...x").tolist()


def test_a_suspect_is_tried_with_one_twin_more():
    causes = Causes(4, 5)

    def groups(suspects):
        tried = causes.worth_trying(suspects, [])
        return causes.missing[tried[tried > causes.always]].tolist()

    assert groups([5, causes.always]) == []
    assert groups([1]) == groups([1]) == flags("xx..", ".xx.", ".x.x").tolist()
    assert groups([9])[-2:] == flags("xxx.", "xx.x").tolist()


@pytest.mark.parametrize(("units", "cases", "least"), [(4, 5, 1 / 20), (4, 50, 1 / 50), (40, 5, 1 / 40)])
def test_what_one_case_says_of_a_cause_moves_the_others_by_bayes_rule(units, cases, least):
    shares = np.geomspace(least, 0.9, 8)
    weights = shares**-0.7 / np.sum(shares**-0.7)
    causes = Causes(units, cases)
    causes.worth_trying([], [frozenset({0, 1}), frozenset({0, 2})])
    tried = causes.worth_trying([], [frozenset({0, 1, 2})])
    tried = np.arange(tried.max() + 1)
    pairs, triples = (0.4 * units * 0.1 ** (size - 1) / special.comb(units, size) for size in (2, 3))
    before = chances_of(causes, 1, tried)
    assert before[[0, units, -2, -1]] == approx(np.array([0.4, 0.08, pairs, triples]) * (weights @ shares))
    assert special.logit(before[causes.always]) == approx(
        np.log(0.02 / np.prod(1 - np.delete(before, causes.always)))
    )

    causes.hear(0, saying([0.5, 7]))
    causes.hear(0, saying([30, 1]))
    posterior = 0.4 * weights * (30 * shares + 1 - shares)
    after = posterior @ shares / (posterior.sum() + 0.6)
    assert chances_of(causes, 1, tried)[:2] == approx([after, before[1]])
    assert chances_of(causes, 0, tried) == approx(before)  # no case is its own witness


def test_twins_that_one_case_shows_are_tried_in_all():
    causes = Causes(30, 5)
    [*_, pair] = tried = causes.worth_trying([], [frozenset({0, 1})])
    assert pair not in causes.worth_trying([], [])
    causes.hear(0, saying([*[1] * (len(tried) - 1), 1000]))
    assert pair in causes.worth_trying([], [])


def test_the_noise_and_the_number_of_causes_are_learned_from_the_cases():
    causes, log_odds = Causes(2, 5), special.logit([0.5, 0.5, 0.25, 0.25, 0.9])
    assert (causes.noise[0], causes.is_noisy) == (approx(3 / 5.3), False)
    assert causes.by_size(log_odds) == approx(np.zeros(6), abs=1e-9)
    for case, size in (0, 5), (0, 2), (1, 2):
        causes.hear(case, saying([1], level=1, size=size))
    assert (causes.noise[:2], causes.is_noisy) == (approx([3 / 7.3, 2.6 / 7.3]), True)
    by_chance = np.append(stats.poisson.pmf(range(5), 1.5), stats.poisson.sf(4, 1.5))
    assert np.exp(causes.by_size(log_odds)) * by_chance == approx((10 * by_chance + 2 * np.eye(6)[2]) / 12)


def taught():
    causes = Causes(3, 5)
    causes.hear(1, saying([5, 0.5, 2], level=2, size=2))
    return causes


def in_full(left_out, passed):
    """Every set of three units' causes, with the chance of it and each level of noise."""
    causes, tried = taught(), np.arange(7)
    log_odds, at_work = causes.log_odds(0, tried), np.vstack([left_out.T, ~left_out.T, [True] * len(passed)])
    sets = [list(some) for size in range(7) for some in combinations(range(6), size)] + [[6]]
    joint = []
    for some in sets:
        to_pass = np.where(at_work[some].any(axis=0)[:, None], STRAY_PASSES, 1 - STRAY_FAILURES)
        by_size = 0 if some == [6] else causes.by_size(log_odds)[min(len(some), 5)]
        fit = np.where(passed[:, None], to_pass, 1 - to_pass).prod(axis=0)
        joint.append(np.exp(log_odds[some].sum() + by_size) * causes.noise * fit)
    has = np.array([np.isin(tried, some) for some in sets])
    return has, np.array(joint) / np.sum(joint)


@pytest.mark.parametrize("outcomes", ["x.xx", "x..x", "....", "..x.", "xxxx"])
def test_the_explanations_have_the_weights_of_bayes_rule(outcomes):
    left_out, [passed] = flags("...", "x..", ".xx", "..x"), flags(outcomes)
    has, joint = in_full(left_out, passed)
    weights, causes = joint.sum(axis=1), taught()
    odds = np.exp(causes.log_odds(0, np.arange(7)))
    found, chances = Explanations(causes, 0, left_out, passed, None), weights @ has

    def close(expected):
        return approx(expected, abs=0.004)  # the beam drops the unlikeliest

    assert found.weights @ found.needed() == close(weights @ (has[:, :3] & ~has[:, 3:6]))
    assert found.weights @ found.harmful() == close(chances[3:6])
    assert found.suspicion == close(chances[:3] + chances[3:6])
    assert found.chance_of_never_passing == close(chances[6])
    assert found.chance_of_being_unstable == close(joint.sum(axis=0) @ IS_UNSTABLE)
    assert found.best.tolist() == np.flatnonzero(has[weights.argmax()]).tolist()
    assert found.weights @ found.fail(flags("xx.")) == close([weights @ has[:, [0, 1, 5, 6]].any(axis=1)])

    before = found.weights
    found.reweigh()
    assert found.weights == approx(before, abs=1e-6)  # no other case has said anything since

    said, _ = causes._heard[0]
    assert special.expit(np.log(said.ratios * odds))[:6] == close(
        (chances + chances[6] * odds / (1 + odds))[:6]
    )
    assert said.noise == close(joint.sum(axis=0))
    assert said.sizes == close(np.bincount(np.minimum(has.sum(axis=1), 5)[:-1], weights[:-1]))


def history_of(causes, scores, case=0):
    history = CaseHistory(causes, case)
    for units, score in scores.items():
        history.add(frozenset(units), score)
    history.catch_up()
    return history


def test_among_too_many_explanations_to_keep_the_likeliest_stay():
    needed = {3, 11, 17, 24, 29}
    scores = {(): 1, tuple(set(range(30)) - needed): 1} | {(unit,): unit not in needed for unit in range(30)}
    scores |= {(unit, other): 0 for unit in needed for other in (0, 1, 2)}
    assert set(history_of(Causes(30, 5), scores).explanations.best) == needed


def test_the_pairs_that_are_absent_from_unexplained_failures_are_tried_as_twins():
    passing = [(), (0, 1, 2, 3, 4, 5, 6), (0, 1, 2, 3, 4, 5, 7), (0, 1), (2, 3), (4, 5)]
    failing = [(unit, 6, 7) for unit in range(6)]
    history = history_of(causes := Causes(8, 5), dict.fromkeys(passing, 1) | dict.fromkeys(failing, 0))
    history.catch_up(searches_anew=True)
    assert causes.missing[history.explanations.best].tolist() == flags("......xx").tolist()


def test_likely_twins_were_absent_from_most_failures_and_few_passes():
    unsuspecting = history_of(Causes(5, 5), {(): 1, (0, 1, 2, 3, 4): 1}).explanations
    left_out, [passed] = flags("xx...", "..xx.", "..xxx", "...xx", "..x.x", "x...x"), flags("...xxx")
    assert unsuspecting._likely_twins(left_out, passed) == [{2, 3}, {0, 1}]
    # Where an explanation already expects the failures, no pair is needed for them.
    knowing = history_of(
        Causes(5, 5), {(): 1, (0,): 0, (2,): 0, (0, 1): 0, (2, 3): 0, (1, 3, 4): 1}
    ).explanations
    assert knowing._likely_twins(left_out[:2], passed[:2]) == []


@pytest.mark.parametrize(
    ("scores", "passed"),
    [
        ([1, 0.95, 0.5, 0], "xx.."),
        ([0.5, 1, 0.45], "xxx"),  # one lucky score does not raise the bar
        ([0.5, 1, 0.9, 0.45], ".xx."),  # two do
        ([1, 0.5], "x."),
        ([0, 0.3], ".x"),
        ([None, 0.3, 0], "x."),
    ],
)
def test_a_score_passes_if_it_is_near_the_originals_or_the_second_best(scores, passed):
    prompts = dict(zip([(), (0,), (1,), (0, 1)], scores, strict=False))
    history = history_of(Causes(2, 1), prompts)
    assert history.passed.tolist() == flags(passed)[0].tolist()
    assert history.asked == set(map(frozenset, prompts))
    scored = [[0 in units, 1 in units] for units, score in prompts.items() if score is not None]
    assert history.left_out.tolist() == scored


def proposed(history):
    history.catch_up()
    history.propose(np.random.default_rng(0))
    return history.proposal


def test_a_proposal_stands_until_the_case_has_news_or_the_others_teach_it_much():
    causes = Causes(2, 5)
    history = history_of(causes, {(): 1, (0, 1): 0})
    first, explanations = proposed(history), history.explanations
    assert first and proposed(history) is first and history.explanations is explanations
    history_of(causes, {(): 1, (0,): 0, (1,): 1}, case=1)
    second = proposed(history)
    assert second and second is not first
    history.add(second.left_out, 1)
    assert history.proposal is None
    assert proposed(history).left_out != second.left_out and history.explanations is not explanations


def test_after_a_failed_request_a_case_lacks_one_unit_and_after_three_it_rests():
    history = history_of(Causes(9, 5), {(): 1, (0, 1): None, (0, 2): 1})
    assert len(proposed(history).left_out) > 1
    history.add(frozenset({0}), None)
    for _ in range(2):
        single = proposed(history).left_out
        assert len(single) == 1 and single not in history.asked
        history.add(single, None)
    assert proposed(history) is None
    assert proposed(history_of(Causes(9, 5), {(): None})) is None


def test_a_case_is_asked_at_most_twelve_prompts_that_lack_one_unit():
    for count, is_single in (11, True), (12, False):
        scores = {(): 1} | {(unit,): 1 for unit in range(count)} | {(0, 1): None}
        assert (len(proposed(history_of(Causes(20, 5), scores)).left_out) == 1) is is_single


@pytest.mark.parametrize(
    ("as_written", "never", "unstable", "singles", "is_riddle"),
    [
        (1, 0.51, 0, 5, True),
        (1, 0, 0.51, 5, True),
        (1, 0.5, 0.5, 5, False),
        (0, 1, 0, 5, False),
        (1, 1, 0, 6, False),  # so many have told enough
    ],
)
def test_a_case_that_passes_only_as_written_is_a_riddle(as_written, never, unstable, singles, is_riddle):
    history = history_of(Causes(9, 5), {(): as_written} | {(unit,): 0 for unit in range(singles)})
    chances = SimpleNamespace(chance_of_never_passing=never, chance_of_being_unstable=unstable)
    assert history._is_a_riddle(chances) is is_riddle


@pytest.mark.parametrize(
    ("passes", "proofs"),
    [
        (["...."], [0, 1 / 3, 1 / 3, 1]),
        (["xx..", "..x."], [0, 0, 0, 1 - 8 / 27]),
        (["xxx."], [0, 0, 0, 0]),
        ([], [0, 1 / 3, 1 / 3, 1]),
    ],
)
def test_a_pass_proves_most_if_it_lacks_all_idle_units_at_once(passes, proofs):
    drafts, passes = flags("...x", "x...", ".xx.", "xxx."), flags(*passes).reshape(-1, 4).astype(bool)
    assert probing._proof(drafts, passes, flags("xxx.")[0]) == approx(proofs)


@pytest.mark.parametrize("scores", [{(): 1}, {(): 1, (0, 1): 0}, {(): 1, (0, 1, 2): 0, (0,): 1}, {(): 0}])
def test_proposals_come_by_what_their_outcome_tells_until_none_is_new(scores):
    history = history_of(Causes(3, 5), scores)
    found, asked, worths = history.explanations, set(history.asked), []
    while proposal := probing.best_proposal(found, asked, history.passes, np.random.default_rng(0)):
        assert proposal.left_out not in asked
        draft = np.isin(range(3), list(proposal.left_out))[None]
        to_fail = np.where(
            found.fail(draft)[:, 0], 1 - found.noise @ STRAY_PASSES, found.noise @ STRAY_FAILURES
        )
        joint = found.weights[:, None] * np.column_stack([to_fail, 1 - to_fail])
        bits = stats.entropy(joint.ravel(), np.outer(found.weights, joint.sum(axis=0)).ravel(), base=2)
        [proof] = probing._proof(draft, history.passes, found.suspicion < 0.5) * (
            found.weights @ to_fail < 0.5
        )
        assert proposal.worth == approx(bits * (1 - 0.2 * draft.mean()) + 0.3 * proof)
        asked.add(proposal.left_out)
        worths.append(proposal.worth)
    assert len(asked) >= 7 and worths == sorted(worths, reverse=True)


def test_drafts_suit_the_explanation_but_for_a_third_that_put_it_to_the_test():
    def rule(left_out):
        return 0 not in left_out and 1 in left_out

    prompts = [units for size in range(5) for units in combinations(range(4), size)]
    found = history_of(Causes(4, 5), {units: float(rule(units)) for units in prompts}).explanations
    drafts = np.array([probing._drafts(found, 4, np.random.default_rng(seed)) for seed in range(40)])
    is_testing = np.arange(drafts.shape[1]) % 3 == 0
    is_against = drafts[..., :2] != [False, True]
    assert is_against[:, ~is_testing].mean() < 0.01
    assert is_against[:, is_testing].mean(axis=(0, 1)) == approx([0.6, 0.6], abs=0.07)  # 1.2 of its two units
    # An idle unit stays by the shares that are kept, or else where it is spared.
    spared = np.mean(found.suspicion[2] < probing._SUSPICIONS_SPARED)
    assert drafts[..., 2].mean() == approx((1 - probing._SHARES_KEPT.mean()) * (1 - spared), abs=0.04)
