class Money:
    def __init__(self, cents):
        self.cents = cents


def price(item):
    """The item's price in prices.csv, as Money."""
    raise NotImplementedError
