def average(cents):
    return sum(cents.tolist()) / len(cents) / 100
