"""Quests, and how they are graded. Everything here returns data and prints nothing.

This file stays empty because the student's process imports through it.
"""
