"""The Python functions. Each command of the command line calls the one of its name."""
