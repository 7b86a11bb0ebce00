"""Choosing a panel of miRNAs: NSGA-II around an SVM, and its rivals."""
