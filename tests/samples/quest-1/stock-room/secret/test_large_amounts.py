import numpy
import pytest
from reports.summary import average


@pytest.mark.category("summary")
def test_large_amounts():
    """Large amounts have the right average too."""
    assert average(numpy.array([7_300_000, 100_000, 100_000])) == 25_000
