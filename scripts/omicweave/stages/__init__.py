"""One function for each rule of the workflow. Each reads and writes only the paths that it is given."""
