"""Writes results, whole or not at all, and tells the user what happened."""
