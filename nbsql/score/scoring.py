"""Plans the steps that take a source's rows to probabilities. This needs no connection."""

import re
from collections.abc import Mapping
from dataclasses import replace

from nbsql.definition.features import Values
from nbsql.score import choosing, estimates, listed, pivoted, ranked
from nbsql.score.constants import Constants
from nbsql.score.decisions import Choice
from nbsql.score.plan import Joins, Parameters, Plan
from nbsql.score.stages import InputColumn, ScoredTerm, stages_of
from nbsql.terms import Bag, Key, Lookup, Quadratic

PLANS = ("auto", "ranked", "pivoted")

_SHORT_MAP = 16
_FEW_TERMS = 32


class Scorer:
    def __init__(self, parameters: Parameters, values: Values) -> None:
        self.parameters = parameters
        self.terms: list[ScoredTerm] = []
        self._columns: dict[str, str] = {}
        """The levels and texts of nbsql_inputs, as expressions over the source."""
        self._any_value = next(iter(values.values())).sql if values else ""
        self._names: dict[Key, str] = {}
        version, dialect = parameters.version, parameters.dialect
        for feature_id, feature in version.definition.features.items():
            slug = re.sub(r"[^a-z0-9]+", "_", feature.name.lower())[:24].strip("_")
            alias = f"f{feature_id}_{slug}".rstrip("_")
            term = ScoredTerm(feature_id, alias, "", (InputColumn(f"_{alias}"),))
            match feature.term(dialect, values):
                case Lookup(keys) if feature_id in version.levels:
                    self._add_lookup(replace(term, levels=version.levels[feature_id]), keys)
                case Quadratic() as number if feature_id in version.curves:
                    shared = version.curves[feature_id][0].shared
                    self.terms.append(
                        replace(term, strategy="number", number=number, shared=shared)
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

    def _add_text(self, term: ScoredTerm, bag: Bag) -> None:
        name, sql = f"_{term.alias}", self.parameters.dialect.sql
        if self.parameters.ranks_rows_by == "lateral":
            self._columns[name] = sql.words(bag, bag.text)
        else:  # all rows' texts are split later, and joined back by this key
            self._columns |= {name: sql.document_key(bag.text), f"{name}_text": bag.text}
        self.terms.append(replace(term, strategy="words", bag=bag))

    @property
    def inputs(self) -> list[str]:
        numbers = (term.inputs[0].name for term in self.terms if term.number)
        return [*self._columns, *numbers]

    def planned(self, choice: Choice) -> Choice:
        return choosing.planned(self.parameters, self.terms, choice)

    def gives_odds(self, choice: Choice) -> bool:
        """Whether an explanation gets each term's _odds_<id>, and so need not read it again."""
        is_binary = choice.plan == "pivoted" and len(self.parameters.classes) == 2
        return bool(choice.subject) and is_binary and not any(term.bag for term in self.terms)

    def plan(
        self, source: str, carried: Mapping[str, str], choice: Choice, guard: str = ""
    ) -> Plan:
        """Steps that end in nbsql_predictions, with the `carried` columns (alias to expression).

        The choice is one that planned() gave.
        """
        p, plan = self.parameters, Plan.with_classes(self.parameters)
        self._add_inputs(plan, source, carried, choice, guard)
        with_odds = self.gives_odds(choice)
        kept = [*carried, *(self.inputs if choice.subject and not with_odds else [])]
        if choice.plan == "ranked":
            ranked.add_steps(plan, stages_of(self.terms, p.dialect.max_stage_terms), kept, choice)
        elif choosing.is_listed(p, self.terms, choice):
            listed.add_steps(plan, self.terms, kept)
        else:
            # A term that is also a column of its own takes about as much room as four columns.
            columns = len([*kept, *self.inputs, *p.classes]) + 4 * len(self.terms) * with_odds
            size = choosing.stage_size(p, len(self.terms), columns)
            kept = pivoted.add_scores(plan, stages_of(self.terms, size), kept, with_odds=with_odds)
            if choice.top:
                ranked.add_steps(plan, [], kept, choice)
            else:
                pivoted.add_decision(plan, kept, choice)
        return plan

    def _add_inputs(
        self, plan: Plan, source: str, carried: Mapping[str, str], choice: Choice, guard: str
    ) -> None:
        p, dialect, how = self.parameters, self.parameters.dialect, self.parameters.ranks_rows_by
        joins, conditions, last = Joins(), [guard] * bool(guard), self._any_value
        if p.follows_log and (thinnings := estimates.thinnings(self.terms, len(p.classes))):
            conditions.append(estimates.understate(plan, thinnings, self._any_value, joins))
            last = dialect.sql.phantom
        ranges = Constants(p, "n", literal=choice.plan == "pivoted" and not p.follows_log)
        numbers = {t.inputs[0].name: self._number(t, ranges) for t in self.terms if t.number}
        ranges.join(plan, "nbsql_ranges", joins, last)
        has_words = any(term.bag for term in self.terms)
        numbered = how != "lateral" and bool(choice.plan == "ranked" or choice.top or has_words)
        select = plan.render(
            "inputs",
            columns={**carried, **self._columns, **numbers},
            source=source,
            joins=joins,
            conditions=conditions,
            numbered=numbered,
        )
        if choice.plan == "pivoted":
            select = dialect.sql.as_large(select)
        # With two classes, reading a number twice costs less than copying the row.
        is_light = len(p.classes) <= 2 and len(self.terms) <= _FEW_TERMS
        if numbered or not (is_light and dialect.fences_copy_rows):
            select = dialect.fence(select)
        # Every reader of a row's number must see the same one.
        is_read_twice = numbered and (has_words or how == "lateral_on_number")
        keyword = dialect.sql.materialized if is_read_twice else ""
        plan.previous = plan.define("nbsql_inputs", select, keyword)

    def _number(self, term: ScoredTerm, ranges: Constants) -> str:
        number = self.parameters.macros("terms/number")
        x = number.clipped(term.number, *ranges.of(term.id, 0, "low", "high"))
        return str(
            number.distance(x, *ranges.of(term.id, 0, "origin", "per_scale")) if term.shared else x
        )


def _within_joins(terms: list[ScoredTerm], limit: int | None) -> list[ScoredTerm]:
    plain = [term for term in terms if term.strategy == "level" and len(term.inputs) == 1]
    if limit is None or len(plain) <= limit:
        return terms
    # A map is searched from end to end, so the features with many levels keep their joins.
    largest = sorted(plain, key=lambda term: -term.levels)[:limit]
    mapped = set(plain) - {term for term in largest if term.levels > _SHORT_MAP}
    return [replace(term, strategy="mapped") if term in mapped else term for term in terms]
