def average(cents):
    """The mean of an array of cents, in dollars."""
    raise NotImplementedError
