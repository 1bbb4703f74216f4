"""Trees as Newick and Nexus."""
