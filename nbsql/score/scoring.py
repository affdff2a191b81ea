"""Plans the steps that take a source's rows to probabilities. This needs no connection."""

import re
from collections.abc import Mapping
from dataclasses import replace

from nbsql import limits
from nbsql.definition.features import Values
from nbsql.errors import NbsqlError
from nbsql.score import pivoted, ranked
from nbsql.score.decisions import Choice
from nbsql.score.plan import Parameters, Plan
from nbsql.score.stages import InputColumn, ScoredTerm, stages_of
from nbsql.terms import Bag, Key, Lookup, Quadratic

PLANS = ("auto", "ranked", "pivoted")

_SHORT_MAP = 16


class Scorer:
    def __init__(self, parameters: Parameters, values: Values) -> None:
        self.parameters = parameters
        self.terms: list[ScoredTerm] = []
        self._columns: dict[str, str] = {}
        """Those of nbsql_inputs, as expressions over the source."""
        self._names: dict[Key, str] = {}
        version, dialect = parameters.version, parameters.dialect
        for feature_id, feature in version.definition.features.items():
            slug = re.sub(r"[^a-z0-9]+", "_", feature.name.lower())[:24].strip("_")
            alias = f"f{feature_id}_{slug}".rstrip("_")
            term = ScoredTerm(feature_id, alias, "", (InputColumn(f"_{alias}"),))
            match feature.term(dialect, values):
                case Lookup(keys) if feature_id in version.levels:
                    self._add_lookup(replace(term, levels=version.levels[feature_id]), keys)
                case Quadratic(number) if feature_id in version.shared:
                    self._add_number(
                        replace(term, source=number, shared=version.shared[feature_id])
                    )
                case Bag() as bag if feature_id in version.levels:
                    self._add_text(term, bag)
        if version.rows < dialect.rows_that_repay_planning * len(self.terms):
            self.terms = _within_joins(self.terms, dialect.max_lookup_joins)

    def _add_lookup(self, term: ScoredTerm, keys: tuple[Key, ...]) -> None:
        p, inputs = self.parameters, []
        for key, stored, suffix in zip(keys, ("level", "second_level"), ("", "_b"), strict=False):
            name = self._names.setdefault(key, f"_{term.alias}{suffix}")
            self._columns[name] = (
                key.sql if key.matches_integers else p.dialect.sql.level(key.sql, key.family)
            )
            inputs.append(InputColumn.of_lookup(p, name, stored, is_integer=key.matches_integers))
        self.terms.append(replace(term, strategy="level", inputs=tuple(inputs)))

    def _add_number(self, term: ScoredTerm) -> None:
        number = self.parameters.macros("terms/number")
        usual = f"n.{term.alias}_centre", f"n.{term.alias}_spread"
        x = number.clipped(term.source, *usual)
        self._columns[f"_{term.alias}"] = number.distance(x, *usual) if term.shared else x
        self.terms.append(replace(term, strategy="number"))

    def _add_text(self, term: ScoredTerm, bag: Bag) -> None:
        name, sql = f"_{term.alias}", self.parameters.dialect.sql
        if self.parameters.ranks_rows_by == "lateral":
            self._columns[name] = sql.words(bag, bag.text)
        else:  # all rows' texts are split later, and joined back by this key
            self._columns |= {name: sql.document_key(bag.text), f"{name}_text": bag.text}
        self.terms.append(replace(term, strategy="words", bag=bag))

    @property
    def inputs(self) -> list[str]:
        return list(self._columns)

    def planned(self, choice: Choice) -> Choice:
        """The choice with a plan other than auto."""
        classes = len(self.parameters.version.classes)
        dialect = self.parameters.dialect
        size = classes * max(1, len(self.terms))
        fits = size <= limits.PIVOTED_TERMS and self._pivoted_stage_size() > 0
        fits = fits and len(self.terms) / self._pivoted_stage_size() <= dialect.max_stages
        if choice.plan == "auto":
            # The pivoted plan takes longer to plan, which only many rows repay.
            repays = self.parameters.version.rows >= dialect.rows_that_repay_planning * classes
            few = (
                classes <= limits.CLASS_COLUMNS or repays
            ) and size <= dialect.max_auto_pivoted_terms
            is_pivoted = fits and few and choice.top is None
            return replace(choice, plan="pivoted" if is_pivoted else "ranked")
        if choice.plan == "pivoted" and not fits:
            raise NbsqlError(
                f"The pivoted plan for {classes:,} classes and {len(self.terms):,} features is "
                f'more than {dialect.title} can run. Use the plan "ranked" or "auto".'
            )
        return choice

    def _pivoted_stage_size(self) -> int:
        # A numeric term takes five constants per class, and they must all fit in one row.
        dialect, classes = self.parameters.dialect, len(self.parameters.version.classes)
        return min(dialect.max_stage_terms, dialect.max_columns // (5 * classes))

    def plan(
        self, source: str, carried: Mapping[str, str], choice: Choice, guard: str = ""
    ) -> Plan:
        """Steps that end in nbsql_predictions, with the `carried` columns (alias to expression).

        The choice is one that planned() gave.
        """
        plan = Plan.with_classes(self.parameters)
        self._add_inputs(plan, source, carried, choice, guard)
        kept = [*carried, *(self.inputs if choice.subject else [])]
        if choice.plan == "ranked":
            stages = stages_of(self.terms, self.parameters.dialect.max_stage_terms)
            ranked.add_steps(plan, stages, kept, choice)
            return plan
        pivoted.add_scores(plan, stages_of(self.terms, self._pivoted_stage_size()), kept)
        if choice.top:
            ranked.add_steps(plan, [], kept, choice)
        else:
            pivoted.add_decision(plan, kept, choice)
        return plan

    def _add_inputs(
        self, plan: Plan, source: str, carried: Mapping[str, str], choice: Choice, guard: str
    ) -> None:
        dialect, how = self.parameters.dialect, self.parameters.ranks_rows_by
        numbers = [term for term in self.terms if term.strategy == "number"]
        if numbers:
            plan.define("nbsql_ranges", plan.render("ranges", numbers=numbers))
        has_words = any(term.bag for term in self.terms)
        numbered = how != "lateral" and bool(choice.plan == "ranked" or choice.top or has_words)
        columns = {**carried, **self._columns}
        select = plan.render(
            "inputs",
            columns=columns,
            source=source,
            guard=guard,
            numbers=numbers,
            numbered=numbered,
        )
        if choice.plan == "pivoted":
            select = dialect.sql.as_large(select)
        # Every reader of a row's number must see the same one.
        is_read_twice = numbered and (has_words or how == "lateral_on_number")
        keyword = dialect.sql.materialized if is_read_twice else ""
        plan.previous = plan.define("nbsql_inputs", dialect.fence(select), keyword)


def _within_joins(terms: list[ScoredTerm], limit: int | None) -> list[ScoredTerm]:
    plain = [term for term in terms if term.strategy == "level" and len(term.inputs) == 1]
    if limit is None or len(plain) <= limit:
        return terms
    # A map is searched from end to end, so the features with many levels keep their joins.
    largest = sorted(plain, key=lambda term: -term.levels)[:limit]
    mapped = set(plain) - {term for term in largest if term.levels > _SHORT_MAP}
    return [replace(term, strategy="mapped") if term in mapped else term for term in terms]
