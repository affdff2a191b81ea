"""From any source to columns that SQL can read."""
