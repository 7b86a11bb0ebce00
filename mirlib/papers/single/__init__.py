"""Ray, Pal and Pal (2013): each miRNA judges a sample on its own."""
