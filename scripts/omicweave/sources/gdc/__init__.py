"""NCI's Genomic Data Commons."""
