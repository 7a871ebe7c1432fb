"""Turns batches into count tables, which add."""
