"""Finds out what holds on this machine, by grading code that tries each guard."""
