"""The figures of a study, each with its caption, from its result tables."""
