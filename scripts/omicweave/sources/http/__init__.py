"""Downloading: requests that are repeated, and the store of checked files."""
