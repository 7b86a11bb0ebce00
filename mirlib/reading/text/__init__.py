"""Bytes -> text -> a grid of cells."""
