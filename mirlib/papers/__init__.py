"""Ray, Pal and Pal's single miRNAs, and the ledger of both papers' claims. Two classes only."""

from mirlib.namespaces import lazy

__getattr__, __all__ = lazy(
    __name__,
    {
        "..validation.permutation": "subsampled",
        ".ledger.sources": "known_in_2005 load_data_set",
        ".single.tables": "by_mirna by_sample pooled support table_1",
        ".single.voters": "NEIGHBOURS choose_voters on_unseen_patients voters_from_all_samples",
    },
)
