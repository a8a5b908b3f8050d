"""Grading a whole class: `submissions` finds the work, `pool` grades it, `records` keeps it."""
