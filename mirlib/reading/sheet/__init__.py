"""What is known of the samples: their sheet, classes, patients and follow-up."""
