"""How much a report shows, so that it stays readable whatever the model's size."""

from nbsql.definition.version import Version

COLOURED_CLASSES = 5
"""Those that get a curve in the charts, and a column of bars under each feature."""
LISTED_CLASSES = 100
"""Those in the confusion matrix and the lists of words."""
FEATURES = 300
LEVELS = 12
WORDS = 8
DRIFTING_COLUMNS = 20
MISTAKES = 12


def largest_classes(version: Version, count: int) -> list[str]:
    """The labels with the most training weight, in class order."""
    largest = set(sorted(version.classes, key=lambda label: -version.classes[label].weight)[:count])
    return [label for label in version.classes if label in largest]
