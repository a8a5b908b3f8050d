import numpy
from units import CENTS_IN_A_DOLLAR


def average(amounts):
    return float(numpy.mean(list(amounts))) / CENTS_IN_A_DOLLAR
