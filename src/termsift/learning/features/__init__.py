"""What a model sees of a document: weighted terms, or fewer features that are made of them."""
