"""The consensus trees of multiple factor analysis and of multiple kernel learning, cut into clusters."""
