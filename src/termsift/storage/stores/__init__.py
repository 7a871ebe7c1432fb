"""Object stores, the web, and whatever else serves ranges of files. It is loaded when a URI needs it."""
