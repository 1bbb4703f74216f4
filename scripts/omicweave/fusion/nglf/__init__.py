"""Neural graph learning for data fusion (NGL-F): a competitive network per view, and one graph of samples."""
