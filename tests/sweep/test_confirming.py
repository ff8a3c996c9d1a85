import pytest
from scipy.stats import ttest_rel

from ray_jobs.sweep.confirming import Comparison


@pytest.mark.parametrize(
    ("best", "base", "winner", "words"),
    [
        ([11.0, 21.1, 30.9], [10, 20, 30], "best", "The best settings win"),
        ([9.0, 19.1, 28.9], [10, 20, 30], "base", "The base recipe wins"),
        ([13.0, 19.0, 31.0], [10, 20, 30], "tie", "They tie"),
    ],
)
def test_the_verdict_is_a_paired_t_tests(best, base, winner, words):
    comparison, interval = Comparison([1, 2, 3], best, base), ttest_rel(best, base)
    low, high = interval.confidence_interval()
    assert (comparison.gain, comparison.margin) == pytest.approx(
        ((high + low) / 2, (high - low) / 2)
    )
    assert comparison.winner == winner and words in str(comparison)
