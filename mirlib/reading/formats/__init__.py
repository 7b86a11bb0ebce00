"""Formats that are parsed by their own rules, one module each. `sources` picks among them."""
