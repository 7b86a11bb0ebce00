"""Ray, Pal and Pal's single miRNAs, and the ledger of both papers' claims. Two classes only."""
