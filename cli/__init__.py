"""The `dojo` command: arguments in, screens out."""
