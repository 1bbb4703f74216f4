"""The Broad Institute's Firehose archives of TCGA."""
