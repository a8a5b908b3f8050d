import unittest

from problem import cosine, nearest

ROWS = [[1, 0], [0, 1], [1, 1], [-1, 0], [2, 0]]


class TestCosine(unittest.TestCase):
    def test_same_direction(self):
        self.assertAlmostEqual(cosine([1, 2], [2, 4]), 1)

    def test_right_angle(self):
        self.assertAlmostEqual(cosine([1, 0], [0, 3]), 0)

    def test_opposite(self):
        self.assertAlmostEqual(cosine([1, 1], [-1, -1]), -1)

    def test_zero(self):
        self.assertEqual(cosine([0, 0], [1, 1]), 0)


class TestNearest(unittest.TestCase):
    def test_three_by_default(self):
        self.assertEqual(nearest({"vector": [1, 0]}, ROWS), [0, 4, 2])

    def test_one(self):
        self.assertEqual(nearest({"vector": [0, 1], "top": 1}, ROWS), [1])

    def test_more_than_there_are(self):
        self.assertEqual(len(nearest({"vector": [1, 0], "top": 9}, ROWS)), 5)

    def test_no_rows(self):
        self.assertEqual(nearest({"vector": [1, 0]}, []), [])

    def test_numbers_as_text(self):
        self.assertEqual(nearest({"vector": ["-1", "0"], "top": "1"}, ROWS), [3])

    def test_no_vector(self):
        with self.assertRaises(ValueError):
            nearest({"top": 1}, ROWS)

    def test_empty_vector(self):
        with self.assertRaises(ValueError):
            nearest({"vector": []}, ROWS)

    def test_top_is_positive(self):
        with self.assertRaises(ValueError):
            nearest({"vector": [1, 0], "top": 0}, ROWS)
