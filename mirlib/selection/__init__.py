"""Choosing a panel of miRNAs: NSGA-II around an SVM, and its rivals."""

from mirlib.namespaces import lazy

__getattr__, __all__ = lazy(
    __name__,
    {
        ".fronts": "convergence front_table share_of_hypervolume true_front",
        ".markers": "marker_table stand_ins",
        ".methods": "DEFAULT PAPER ratio_selector",
        ".overlap": "Overlap",
        ".penalised": "LassoSVM ScadSVM l1_svm",
        ".ratio_model": "Moments",
        ".rivals": "AnovaSelector GroupLassoSelector LassoPathSelector RankSumSelector Rival "
        "SNRSelector TTestSelector",
        ".screening": "snr_table",
        ".survival": "CoxLassoPath CoxScreen",
        ".target": "Target untargeted",
        ".unfiltered": "BestSingle ElasticNetLogistic RandomForest",
    },
)
