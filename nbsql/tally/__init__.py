"""From rows to counts and moments."""
