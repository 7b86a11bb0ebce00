"""What a study asks about. Splits, permutations, intervals and pages ask the outcome."""
