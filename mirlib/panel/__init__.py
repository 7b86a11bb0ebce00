"""Save a fitted panel as plain JSON, and apply it to new samples."""
