import numpy
import pytest
from reports.summary import average

from dojo.grader.standins import rng


@pytest.mark.category("summary")
def test_average():
    """The average is in dollars."""
    cents = rng().randint(1, 500)

    assert average(numpy.array([cents, 3 * cents])) == pytest.approx(cents / 50)
