"""The report: Python gathers and judges, and the script in assets/ only shows."""
