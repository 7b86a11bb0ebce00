"""What is known of a marker: its names, its targets, their pathways, and its cancers."""

from mirlib.namespaces import lazy

__getattr__, __all__ = lazy(
    __name__,
    {
        "..names.resolve": "resolve_names",
        ".annotation": "NOT_VERSUS_NORMAL annotate context_in",
        ".cancers": "cancer_counts",
        ".enrichment": "PANEL p_values peer_p_values usual_suspects",
        ".gene_sets": "GeneSets load_pathways load_targets",
        ".reports": "published_reports",
    },
)
