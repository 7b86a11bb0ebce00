"""What nested validation cannot see: repeated samples, and handling that follows the outcome."""
