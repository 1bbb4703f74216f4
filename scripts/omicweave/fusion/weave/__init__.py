"""weave, the default fusion. Its joint space also assigns new entities for every other method."""
