"""Turns what a user names into batches of texts and labels."""
