from stock import price


def test_tea():
    """Tea costs 250 cents."""
    assert price("tea").cents == 250
