"""Evaluates a model's options on its training source, each row by a model that has not seen it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from nbsql import limits
from nbsql.backends.base import Backend
from nbsql.backends.workspace import Workspace
from nbsql.columns import Column, Family
from nbsql.definition.options import check_whole
from nbsql.definition.transforms import Words
from nbsql.definition.version import Definition, Version
from nbsql.errors import NbsqlError
from nbsql.score.decisions import Choice
from nbsql.score.evaluation import Evaluate, choice_for
from nbsql.score.questions import Answer, Context
from nbsql.score.scoring import Scorer
from nbsql.sources.relations import Relation, Source
from nbsql.store.log import Store
from nbsql.tally import counting
from nbsql.train import dealing, folds, forgotten, training
from nbsql.train.tuning import tuned


@dataclass(frozen=True)
class ScoredRows:
    """Saved predictions beside their true labels, from which any evaluation can be made."""

    sql: str
    """A FROM item."""
    classes: list[str]
    label: Column
    wide: bool
    """Whether it has a row for each source row, and not one for each class of that row."""
    source: Relation
    weighted: bool = False
    """Whether each row stands for as many as its _observations."""


@dataclass(frozen=True, kw_only=True)
class CrossValidate(Evaluate):
    """It runs when it is asked. Its relation is a scratch table with the figures."""

    folds: int = 5

    def __post_init__(self) -> None:
        super().__post_init__()
        check_whole("folds", self.folds, 2, limits.FOLDS)

    def needs(self, definition: Definition) -> Mapping[str, Family]:
        return {}

    def notes(self, backend: Backend, context: Context) -> list[str]:
        return []

    def answer(self, context: Context) -> Answer:
        sql = context.dialect.render(
            "store/rows", table=context.relation.sql, where={}, order=["1", "2"]
        )
        return Answer(sql, self.figures)


def cross_validate(
    workspace: Workspace, store: Store, version: Version, question: CrossValidate, source: Source
) -> Relation:
    with Workspace(workspace.backend) as passing:
        judged = held_out(
            passing,
            store,
            version,
            source,
            int(question.folds),
            probabilities=question.needs_probabilities,
        )
        dialect, label = workspace.backend.dialect, judged.label
        answer = question.over(
            dialect,
            judged.sql,
            judged.classes,
            label,
            wide=judged.wide,
            weighted=judged.weighted,
        )
        table = workspace.backend.scratch.as_literal(answer.sql) or workspace.save(answer.sql)
    title = "Cross-validation runs at once, and its result"
    return replace(
        judged.source,
        sql=table,
        title=title,
        lasting=False,
        index=None,
        has_changed=None,
        has_hidden_rows=workspace.backend.catalog.has_read_hidden_rows(),
    )


def held_out(
    workspace: Workspace,
    store: Store,
    version: Version,
    source: Source,
    count: int,
    *,
    probabilities: bool,
) -> ScoredRows:
    """The training source's rows, each scored by the model of the other `count` - 1 folds.

    `source` is None for the stored one, or else the frame that the model was trained on.
    """
    old = version.definition
    relation, options = training.reopen(workspace, old, source)
    relation = forgotten.left_out(workspace, forgotten.stored(store, version), relation).relation
    definition, census = training.define(workspace, old.model, relation, options)
    if census.rows.size < 2:
        raise NbsqlError(f"{relation.title} has one row, too few to cross-validate.")
    texts = [name for name, kind in definition.options.kinds.items() if kind == Words.kind]
    dealt = dealing.deal(census.rows, count, texts, splits=True)
    carried = {"_actual": dealt.rows.label_text} | (
        {"_observations": dealing.OBSERVATIONS} if dealt.is_split else {}
    )
    tuner = tuned if options.tune else None
    parts, choice = [], None
    for fold in folds.held_out(dealt, definition, store.tables, tuner):
        # Tuned folds differ in their terms, and must not differ in their columns.
        choice = choice or choice_for(fold.scorer, probabilities=probabilities)
        parts.append(save_scores(workspace, fold.scorer, fold.source, carried, choice))
    assert choice is not None
    return ScoredRows(
        str(counting.union(parts)),
        fold.scorer.parameters.version.labels,
        definition.label,
        wide=choice.top is None,
        source=replace(relation, notes=(*relation.notes, *census.notes)),
        weighted=dealt.is_split,
    )


def save_scores(
    workspace: Workspace, scorer: Scorer, source: str, carried: Mapping[str, str], choice: Choice
) -> str:
    """Score a FROM item into a scratch table that Evaluate.over() can read. Returns its name.

    `carried` has the expressions for _actual, and perhaps for _observations.
    """
    wide = [f"_probability_{class_id}" for class_id in choice.probabilities]
    columns = [*carried, "_class", *(["_probability", "_rank"] if choice.top else wide)]
    plan = scorer.plan(source, carried, choice)
    return workspace.save(plan.select("score/some_columns", columns=columns))
