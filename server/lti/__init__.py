"""LTI 1.3: launches from a course site such as Canvas or Moodle, its roster, and its grades."""
