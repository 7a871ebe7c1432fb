"""What counts as one document: the jobs of --dedupe and --group."""
