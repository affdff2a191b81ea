"""From rows to a tally: training, updating and forgetting."""
