"""How a step reads the constants of its numbers' curves."""

from nbsql.score.plan import Joins, Parameters, Plan

PARABOLA = ("curvature", "slope", "height")

# Beyond this many scales from zero, an origin's last binary digit changes a probability.
_FAR_OUT = 1_000


class Constants:
    """Literals, which are quickest, or else the columns of one joined row, called `alias`."""

    def __init__(self, p: Parameters, alias: str = "", *, literal: bool = False) -> None:
        self._p = p
        self._alias = alias
        self._literal = literal
        self._columns: dict[str, tuple[int, int, str]] = {}

    def of(self, feature_id: int, class_id: int | None, *parts: str) -> list[str]:
        """Without a class, they are those of the class that the row is joined by."""
        if self._literal:
            return [self._as_literal(feature_id, class_id or 0, part) for part in parts]
        prefix = f"f{feature_id}" if class_id is None else f"f{feature_id}_{class_id}"
        columns = {f"{prefix}_{part}": (feature_id, class_id or 0, part) for part in parts}
        self._columns |= columns
        return [f"{self._alias}.{name}" for name in columns]

    def _as_literal(self, feature_id: int, class_id: int, part: str) -> str:
        curve, dialect = self._p.version.curves[feature_id][class_id], self._p.dialect
        value: float = getattr(curve, part)
        if part == "origin" and abs(value) * curve.per_scale > _FAR_OUT:
            return str(dialect.sql.to_the_last_bit(value))
        return dialect.literal(value)

    def select(self, *, by_class: bool) -> str:
        return str(self._p.macros("terms/number").constants(self._p, self._columns, by_class))

    def join(self, plan: Plan, name: str, joins: Joins, after: str) -> None:
        """Adds the row, if one is needed. `after` lists columns of what must be joined first."""
        if self._columns:
            plan.define(name, self.select(by_class=False))
            joins.add(self._p.dialect.sql.join_one(name, self._alias, after), self._alias)
