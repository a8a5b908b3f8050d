"""The processes: `dojo serve`, `dojo worker`, and the graders inside them."""
