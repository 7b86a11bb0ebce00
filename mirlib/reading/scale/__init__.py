"""The values' scale, their wild cells and their references."""
