"""Classifiers that judge a selection of terms."""
