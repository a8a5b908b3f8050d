"""Turning an existing exercise, with its tests unchanged, into a quest."""
