"""How well a way of choosing markers does on unseen patients, and whether that is luck."""

from mirlib.namespaces import lazy

__getattr__, __all__ = lazy(
    __name__,
    {
        "..artefacts.checks": "check_artefacts",
        "..artefacts.replicates": "with_replicates_joined",
        "..outcomes.concordance": "c_index",
        "..outcomes.hazards": "hazard_ratios kaplan_meier",
        "..outcomes.measures": "estimate held_out mean_auc",
        "..splits": "half_split outer_folds shuffle_labels too_few_for_folds too_few_for_halves",
        ".assay": "ratio_panel untested_ratio_panel weight_table",
        ".assessment": "assess",
        ".batches": "by_batch",
        ".clinical": "added_value",
        ".comparison": "league_table randomisation_table randomisation_tests readable table_ii",
        ".leaks": "leak_table",
        ".nested": "nested_validation",
        ".operating": "brier_score calibration_table decision_curve predictive_values "
        "sensitivity_at two_by_two with_probabilities",
        ".permutation": "permutation_test",
        ".sizes": "error_by_size",
        ".stability": "nogueira_index selection_frequency stability_band",
        ".verdict": "chance_verdict rivals_verdict",
    },
)
