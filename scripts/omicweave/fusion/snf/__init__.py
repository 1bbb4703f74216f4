"""Similarity network fusion (Wang et al., 2014), as SNFtool 2.3.1 computes it."""
