"""The mouse gastrulation atlas of Pijuan-Sala et al. (2019)."""
