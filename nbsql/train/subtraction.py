"""Refuses to take rows out of a tally where what is left would be wrong."""

from nbsql.backends.base import Backend
from nbsql.definition.transforms import Words
from nbsql.definition.version import ClassCount, Definition
from nbsql.errors import NbsqlError
from nbsql.tally import moments
from nbsql.tally.counting import Tally

_WORST_ROUNDOFF = 2e-10
"""As a share of a variance. It keeps probabilities within 1e-9."""
_LEAST_WEIGHT_LEFT = 1e-6
_ROUNDING = 1e-11


def check(
    backend: Backend, definition: Definition, before: Tally, removed: Tally, after: Tally
) -> None:
    target, features = definition.label.name, definition.features
    for label, gone in removed.classes.items():
        _check_left(target, before.classes.get(label, ClassCount()), gone)
    if not after.classes:
        raise NbsqlError("Nothing was changed, because no row would be left. Drop the model.")

    # Rows without a value have no count of their own: they are what a class has beyond these.
    def rows_of(label: str) -> int:
        return after.classes.get(label, ClassCount()).rows

    for feature_id, by_label in before.moments.items():
        if any(
            had.rows - getattr(removed.moments[feature_id].get(label), "rows", 0) > rows_of(label)
            for label, had in by_label.items()
        ):
            raise _below_zero(features[feature_id].name)
    for feature_id, by_label in removed.moments.items():
        for label, taken in by_label.items():
            had = before.moments.get(feature_id, {}).get(label, moments.Moments(0, 0, 0, 0))
            counts = ClassCount(had.rows, had.weight), ClassCount(taken.rows, taken.weight)
            _check_left(features[feature_id].name, *counts)

    assert after.value_counts is not None  # a stored tally always has the table
    for total in backend.query("train/totals", value_counts=after.value_counts, merged=True):
        feature, most_rows = features[total.feature_id], total.row_count
        if feature.kind == Words.kind:
            most_rows = total.documents if feature.parameters == "bernoulli" else 1
            if feature.parameters == "bernoulli" and total.most > total.documents:
                raise _below_zero(feature.name)
        if total.fewest <= 0 or total.share_left < -_ROUNDING or most_rows > rows_of(total.label):
            raise _below_zero(feature.name)
        if definition.options.weight and total.share_left < _LEAST_WEIGHT_LEFT:
            raise _imprecise(feature.name)


def _check_left(name: str, had: ClassCount, gone: ClassCount) -> None:
    rows, weight = had.rows - gone.rows, had.weight - gone.weight
    noise = _ROUNDING * had.weight
    if rows < 0 or weight < -noise or (rows == 0 and weight > noise):
        raise _below_zero(name)
    if rows > 0 and weight != rows and weight < _LEAST_WEIGHT_LEFT * had.weight:
        raise _imprecise(name)


def check_precision(definition: Definition, before: Tally, change: Tally, after: Tally) -> None:
    """For updates too, since an earlier subtraction may have left a mean that is a little off."""
    for feature_id, changed in change.moments.items():
        left = after.moments.get(feature_id, {})
        for label in changed.keys() & left.keys():
            found = left[label]
            # Values that are known to be equal have an error only against the whole column.
            had = before.moments.get(feature_id, {}).get(label, found)
            is_constant = found.rows == 1 or not (had.variance or found.variance)
            whole = moments.combined([(m, 1) for m in left.values()]) if is_constant else found
            assert whole is not None
            if found.roundoff > _WORST_ROUNDOFF * found.weight * whole.variance:
                raise _imprecise(definition.features[feature_id].name)


def _below_zero(name: str) -> NbsqlError:
    return NbsqlError(
        f'Nothing was changed, because a count of "{name}" would go below zero: the model has not '
        "learned all of these rows. Give them as they were trained on, or retrain."
    )


def _imprecise(name: str) -> NbsqlError:
    return NbsqlError(
        f'Nothing was changed, because what is left of "{name}" could not be computed precisely: '
        "it would be constant, or tiny beside what has been forgotten. "
        "Retrain on the rows that the model should have."
    )
