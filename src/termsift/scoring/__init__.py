"""Turns count tables into scores. Nothing here knows of any engine."""
