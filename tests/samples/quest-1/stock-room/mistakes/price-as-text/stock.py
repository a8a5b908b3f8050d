import csv
from dataclasses import dataclass


@dataclass
class Money:
    cents: int

    def __add__(self, other):
        return Money(self.cents + other.cents)


def price(item):
    with open("prices.csv", encoding="utf-8") as file:
        return Money(dict(csv.reader(file))[item])
