"""What each feature is: a possible marker, a control, or neither."""
