"""The stages of the workflow, as functions of a study's settings and folder."""
