"""Known formats, each read by its own rules."""
