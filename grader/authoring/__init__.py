"""Tools for the authors of quests: making one, importing one, and proving it sound."""
