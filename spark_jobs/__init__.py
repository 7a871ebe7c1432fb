"""The Spark engine: files or a DataFrame go in, and the kernel runs in each partition."""
