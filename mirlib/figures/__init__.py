"""Tables -> figures. Each function returns a matplotlib figure and writes nothing."""

from mirlib.namespaces import lazy

__getattr__, __all__ = lazy(
    __name__,
    {
        ".biology": "among_peers cancer_heat_map pathway_dots readable_pathway",
        ".flow": "sample_flow",
        ".ledger": "split_aucs",
        ".operating": "as_a_test",
        ".panel": "directions markers_in_range",
        ".preparation": "depth_and_detection haemolysis_dots level_histograms pca_map "
        "scores_by_signal snr_ranking volcano",
        ".search": "found_and_true fronts heat_maps progress size_curve",
        ".several": "class_profiles confusion_matrix marker_separation",
        ".single": "f_scores one_mirna roc_space vote_map",
        ".survival": "risk_curves",
        ".validation": "frequencies held_out_scores league leak_dots marker_levels "
        "random_panels roc_curves shuffled_labels",
    },
)
