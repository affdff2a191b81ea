"""What a model is made of: options, features and versions. Plain values, with no I/O."""
