"""A fit's clusters in another cohort, which may come from another platform."""
