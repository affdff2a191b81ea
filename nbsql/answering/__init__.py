"""The questions that a model answers, each as one SELECT."""
