"""Evaluates a model's options on its training source, each row by a model that has not seen it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from nbsql import folds, limits, tally, training
from nbsql.columns import Family
from nbsql.errors import NbsqlError
from nbsql.evaluation import COLUMNS, Evaluate, choice_for
from nbsql.options import check_whole
from nbsql.questions import Answer, Context, Output
from nbsql.runner import Runner, Workspace
from nbsql.scoring import Choice
from nbsql.sources import Relation, Source
from nbsql.tuning import tuned
from nbsql.version import Definition, Version

if TYPE_CHECKING:
    from nbsql.store import Store


@dataclass(frozen=True, kw_only=True)
class CrossValidate(Evaluate):
    """It runs when it is asked. Its relation is a scratch table with the figures."""

    folds: int = 5

    def __post_init__(self) -> None:
        super().__post_init__()
        check_whole("folds", self.folds, 2, limits.FOLDS)

    def needs(self, definition: Definition) -> Mapping[str, Family]:
        return {}

    def notes(self, runner: Runner, context: Context) -> list[str]:
        return []

    def open(self, workspace: Workspace, store: "Store", version: Version, _: Source) -> Relation:
        engine, old = workspace.runner.engine, version.definition
        with Workspace(workspace.runner) as passing:
            relation, options = training.reopen(passing, old, None)
            definition, census = training.define(passing, old.model, relation, options)
            if census.rows.size < 2:
                raise NbsqlError(f"{relation.title} has one row, too few to cross-validate.")
            rows = folds.deal(census.rows)
            tuner = tuned if options.tune else None
            parts, choice = [], None
            for fold in folds.held_out(rows, int(self.folds), definition, store.tables, tuner):
                # Tuned folds differ in their terms, and must not differ in their columns.
                choice = choice or choice_for(fold.scorer, probabilities=self.needs_probabilities)
                steps = fold.scorer.steps(fold.source, {"_actual": rows.label_text}, choice)
                select = engine.render("score/some_columns", steps=steps, columns=_columns(choice))
                parts.append(passing.save(select))
            assert choice is not None
            classes = fold.scorer.parameters.version.labels
            judged = str(tally.union(parts))
            answer = self.over(engine, judged, classes, definition.label, wide=choice.top is None)
            table = workspace.save(answer.sql)
        title = "Cross-validation runs at once, and its result"
        notes = (*relation.notes, *census.notes)
        return replace(relation, sql=table, title=title, lasting=False, notes=notes, index=None)

    def answer(self, context: Context) -> Answer:
        sql = context.engine.render(
            "store/rows", table=context.relation.sql, where={}, order="1, 2"
        )
        return Answer(sql, tuple(Output(name, name) for name in COLUMNS[self.by].split()))


def _columns(choice: Choice) -> list[str]:
    wide = [f"_probability_{class_id}" for class_id in choice.probabilities]
    return ["_actual", "_class", *(["_probability", "_rank"] if choice.top else wide)]
