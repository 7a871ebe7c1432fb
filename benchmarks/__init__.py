"""Whole processes timed beside their peers, with the answers compared. See docs/benchmarks.md."""
