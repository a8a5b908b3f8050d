"""A quest for a teacher who has no class server: on Gradescope, on GitHub, or as a handout."""
