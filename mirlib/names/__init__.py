"""One resolver of miRNA names, for files, options, panels and biology."""
