"""Files -> `Cohort`."""
