"""Tables and figures -> executed notebooks, result folders and pages."""
