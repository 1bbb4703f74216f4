"""Tables and matrices, as text, workbooks, Parquet and AnnData."""
