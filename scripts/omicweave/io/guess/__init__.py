"""All that is guessed about a file from its names and values."""
