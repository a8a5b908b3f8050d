"""What a translation of a quest needs, and what it still lacks."""
