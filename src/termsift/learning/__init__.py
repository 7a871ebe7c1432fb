"""Matrices, features, classifiers and their figures."""
