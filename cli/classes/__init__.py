"""The command line's side of a class: a student's client, and what teachers' commands share."""
