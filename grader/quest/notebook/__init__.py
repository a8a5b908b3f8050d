"""Jupyter notebooks as Python files. A comment above each cell lets a report name the cell."""
