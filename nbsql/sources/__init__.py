"""From any source to a Relation, whose columns SQL can read."""
