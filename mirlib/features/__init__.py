"""What is done to levels before any model: normalise, detect, fill, rank and compare."""
