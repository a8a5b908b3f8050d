"""The bundled quests, a folder each."""
