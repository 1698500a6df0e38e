import pytest

from governance.calibration.posterior import Posterior


def test_without_decisions_every_rate_is_as_likely():
    assert Posterior().mean == 0.5
    assert Posterior().interval == pytest.approx((0.025, 0.975))


def test_the_interval_is_that_of_the_beta_distribution():
    # Beta(10, 1) has the distribution function x ** 10.
    assert Posterior(approved=9).mean == pytest.approx(10 / 11)
    assert Posterior(approved=9).interval == pytest.approx((0.025**0.1, 0.975**0.1))
    assert Posterior(rejected=9).interval == pytest.approx((1 - 0.975**0.1, 1 - 0.025**0.1))


def test_a_base_goes_no_further_than_into_the_interval():
    assert Posterior(approved=9).nearest_to(0.5) == 0.69
    assert Posterior(approved=9).nearest_to(0.875) == 0.875
    assert Posterior(rejected=9).nearest_to(0.9) == 0.31
