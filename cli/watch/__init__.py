"""`dojo watch`: noticing saves, reading keys, and the screen that joins them."""
