"""The Spark jobs, one to a file: files or a DataFrame go in, and the kernel runs in each partition."""
