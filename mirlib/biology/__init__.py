"""What is known of a marker: its names, its targets, their pathways, and its cancers."""
