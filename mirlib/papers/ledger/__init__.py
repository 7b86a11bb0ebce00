"""Each published claim beside our measurement, with a verdict that a rule computes."""
