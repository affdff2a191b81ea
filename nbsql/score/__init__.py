"""From a version's parameters to one SELECT: a prediction, an evaluation or an explanation."""
