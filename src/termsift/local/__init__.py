"""The engine for one machine: a thread per core around the kernel, which frees the interpreter lock."""
