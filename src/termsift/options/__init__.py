"""Each option, declared once. The command line, files of options and the Python functions all follow from it.

Nothing here imports a heavy library, so help and mistakes are answered at once.
"""
