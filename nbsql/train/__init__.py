"""From a source to a definition and its tally: inferring, tuning, folds, update and forget."""
