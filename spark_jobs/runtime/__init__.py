"""What the jobs need from Spark: a session, shipping, shuffles and checkpoints."""
