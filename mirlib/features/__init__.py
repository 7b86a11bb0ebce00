"""What is done to levels before any model: normalise, detect, fill, rank and compare."""

from mirlib.namespaces import lazy

__getattr__, __all__ = lazy(
    __name__,
    {
        ".anova": "anova_table class_levels separation",
        ".differential": "differences is_paired mirna_table pairs",
        ".prognosis": "hazard_table",
        ".ranking": "snr snr_filter",
        ".stability": "cannot_rank_references reference_table",
    },
)
