"""The question "how good were the predictions that this source holds?"."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

from nbsql.backends.base import Backend
from nbsql.columns import Column, Family, matching_name
from nbsql.definition import labels
from nbsql.definition.version import Definition
from nbsql.errors import NbsqlError
from nbsql.score.evaluation import Evaluate, without_label
from nbsql.score.outputs import Namer, left_by_prediction, prediction_names
from nbsql.score.plan import Plan
from nbsql.score.questions import Answer, Context
from nbsql.terms import Value

_CLASS = "probability_"
_SPELLINGS = {
    Family.TEXT: r".+",
    Family.INTEGER: r"-?\d+",
    Family.NUMBER: r"-?\d+(\.\d+)?",
    Family.BOOLEAN: r"true|false",
    Family.DATE: r"\d{4}-\d\d-\d\d",
}


@dataclass(frozen=True, kw_only=True)
class EvaluateStored(Evaluate):
    name = "evaluate_stored"

    def needs(self, definition: Definition) -> Mapping[str, Family]:
        label = definition.label
        return {label.name: label.family, f"predicted_{label.name}": label.family}

    def notes(self, backend: Backend, context: Context) -> list[str]:
        return [note for name in context.values for note in without_label(backend, context, name)]

    def answer(self, context: Context) -> Answer:
        dialect, relation, version = context.dialect, context.relation, context.parameters.version
        label = version.definition.label
        actual, predicted = (
            dialect.level(context.values[n]) for n in self.needs(version.definition)
        )
        reads = []

        def number(column: Column) -> str:
            reads.append(column.name)
            if not column.family.is_numeric and column.family is not Family.NULL:
                raise NbsqlError(
                    f'Column "{column.name}" holds other things than numbers. Correct them.'
                )
            value = Value(f"r.{dialect.quote(column.name)}", column.family)
            return str(dialect.sql.finite(dialect.number(value)))

        # A class's column is empty in the rows from before the model had that class.
        shares = {
            each: dialect.sql.or_else(number(column), 0.0)
            for each, column in _class_columns(context).items()
        }
        _, likeliest = prediction_names(Namer(dialect), label.name)
        if len(version.labels) == 2 and len(shares) == 1:
            (given,) = shares.values()
            shares = dict.fromkeys(version.labels, f"(1 - {given})") | shares
        share = matching_name(likeliest, relation.names) and number(relation.column(likeliest))
        conditions = [f"{predicted} IS NOT NULL", context.guard]
        if not shares and len(version.labels) == 2 and share:
            conditions.append(f"{share} IS NOT NULL")
            either = partial(dialect.render, "score/evaluate/either", label=predicted, share=share)
            shares = {each: either(wanted=each) for each in version.labels}
        if not shares and self.by not in ("summary", "class", "confusion"):
            raise NbsqlError(
                f'{relation.title} has no column "{_CLASS}{version.labels[0]}", and the figures by '
                f"{self.by} need each class's probability. Keep those columns in it."
            )
        if shares:
            facts = {"shares": shares, "predicted": predicted, "own_share": share}
            conditions.append(dialect.render("score/evaluate/adds_up", **facts))
        if rank := matching_name("predicted_rank", relation.names):
            conditions.append(f"{number(relation.column(rank))} <= 1")

        classes = labels.in_order(shares, label.family) or version.labels
        per, columns = context.per(self.per, self.figures)
        columns |= {
            "_actual": dialect.sql.exact(actual),
            "_predicted": dialect.sql.exact(predicted),
        }
        columns |= {f"_probability_{classes.index(each)}": share for each, share in shares.items()}
        # The steps on classes tell which model tables a view belongs to.
        plan = Plan.with_classes(context.parameters)
        plan.then(
            "nbsql_stored",
            "evaluate/stored",
            source=relation.sql,
            columns=columns,
            conditions=conditions,
        )
        answer = self.over(
            dialect,
            plan.previous,
            classes,
            labels.common_type(dialect, label, relation.column(label.name)),
            wide=True,
            steps=str(plan),
            ordered=context.ordered,
            per=per,
            is_stored=True,
            has_probabilities=bool(shares),
        )
        return replace(answer, reads=tuple(reads))


def _class_columns(context: Context) -> dict[str, Column]:
    """By label, also for classes that the model no longer has."""
    relation, version = context.relation, context.parameters.version
    label, namer = version.definition.label, Namer(context.dialect)
    named = {each: namer.claim(_CLASS + each) for each in version.labels}
    found = {
        each: relation.column(_CLASS + each) for each in named if _CLASS + each in relation.names
    }
    for each, name in named.items():  # a long label's, or one that is like another
        is_there = each not in found and matching_name(name, relation.names)
        if is_there and relation.column(name) not in found.values():
            found[each] = relation.column(name)
    ours = left_by_prediction(relation.names, context.dialect, label.name) if found else ()
    for column in relation.columns:
        spelled = column.name.removeprefix(_CLASS)
        is_class = spelled != column.name and re.fullmatch(
            _SPELLINGS.get(label.family, ""), spelled
        )
        if (
            is_class
            and column.name in ours
            and column not in found.values()
            and column.family.is_numeric
        ):
            found[spelled] = column
    return found
