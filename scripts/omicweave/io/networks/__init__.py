"""Networks as edge lists, GraphML and SIF."""
