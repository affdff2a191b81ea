"""The sizes beyond which nbsql refuses, before time or memory runs out."""

CLASSES = 10_000
BINS = 1_000
CELLS = 200_000_000
"""Levels and words of all features, times classes: the rows of nbsql_log_likelihoods."""
MODEL_NAME = 200
VERSIONS = 10
"""How many of a model are kept."""
CLASS_COLUMNS = 50
"""The most classes that get a probability column each."""
REASONS = 20
FOLDS = 200
PIVOTED_TERMS = 30_000
"""Features times classes in the pivoted plan, whose text grows with both."""


def features(max_columns: int) -> int:
    # One step of the scoring query holds each feature twice: as it came, and as an input.
    return min(5_000, (max_columns - 100) // 2)
