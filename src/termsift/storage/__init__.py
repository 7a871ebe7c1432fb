"""The only code that knows what a path or a URI is. It lists, reads and publishes."""
