"""The mrjob jobs, one to a file. chi_square.py is the textbook job, and the place to start."""
