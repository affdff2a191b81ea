"""A seeded, synthetic table of customers, and a model of which ones leave."""

import importlib.util
import math
import random
from dataclasses import dataclass
from typing import Any

from nbsql.api.database import Database
from nbsql.api.model import Model
from nbsql.backends.workspace import Workspace
from nbsql.errors import NbsqlError
from nbsql.publish import tables
from nbsql.score.questions import Answer, Output
from nbsql.sources.relations import open_source

MODEL, TUNED, VIEW = "demo_churn", "demo_churn_tuned", "demo_churn_scores"
CUSTOMERS, HELD_OUT = "demo_customers", "demo_held_out"
TRAINING_ROWS, HELD_OUT_ROWS = 8_000, 2_000


@dataclass(frozen=True)
class Outcome:
    model: Model
    quality: dict[str, dict[str, Any]]
    """Each model's summary on the held-out rows. The tuned one needs the extra "tune"."""
    examples: list[dict[str, Any]]


def run(db: Database) -> Outcome:
    for model in db.models():
        if model.name in (MODEL, TUNED) and not model.summary()["source"].endswith(CUSTOMERS):
            raise NbsqlError(f'You have a model "{model.name}". Run the demo with another --db.')
    generator = random.Random(1)
    rows = [_customer(number + 1, generator) for number in range(TRAINING_ROWS + HELD_OUT_ROWS)]
    _save(db, CUSTOMERS, rows[:TRAINING_ROWS])
    _save(db, HELD_OUT, rows[TRAINING_ROWS:])

    model = db.train(MODEL, CUSTOMERS, target="churned", force=True)
    model.predict(HELD_OUT, reasons=3, reasons_for="yes").to_view(VIEW)
    models = [model]
    if importlib.util.find_spec("scipy"):
        models.append(db.train(TUNED, CUSTOMERS, target="churned", tune=True, force=True))
    quality = {each.name: each.evaluate(HELD_OUT).rows()[0] for each in models}

    scored = model.predict(HELD_OUT, keep="customer_id", reasons=2, reasons_for="yes").rows()
    scored.sort(key=lambda row: row["customer_id"])
    shown = ("customer_id", "predicted_churned", "probability_yes", "reason_1", "reason_2")
    return Outcome(model, quality, [{name: row[name] for name in shown} for row in scored[:6]])


def _customer(number: int, generator: random.Random) -> dict[str, Any]:
    contract = generator.choices(["monthly", "yearly", "two years"], [5, 3, 2])[0]
    payment = generator.choice(["card", "transfer", "invoice"])
    months = round(generator.gammavariate(2, {"monthly": 8, "yearly": 14}.get(contract, 20)))
    charge = round(generator.gauss(60, 18), 2)
    calls = min(int(generator.expovariate(0.6)), 9)
    log_odds = (
        {"monthly": 0.3, "yearly": -1.2, "two years": -2.4}[contract]
        + 0.8 * (payment == "invoice")
        - 0.04 * months
        + 0.03 * (charge - 60)
        + (2.6 if calls >= 3 and months < 24 else 0)
        + 2.2 * (contract == "yearly" and months % 12 in (0, 11))
    )
    return {
        "customer_id": number,
        "contract": contract,
        "payment": payment,
        "months": months,
        "monthly_charge": charge if generator.random() > 0.03 else None,
        "support_calls": calls,
        "churned": "yes" if generator.random() < 1 / (1 + math.exp(-1.5 * log_odds)) else "no",
    }


def _save(db: Database, name: str, rows: list[dict[str, Any]]) -> None:
    backend = db._backend
    with Workspace(backend) as workspace, backend.writing(f"table {name}"):
        relation = open_source(workspace, rows, {})
        columns = {column: f"r.{column}" for column in relation.names}
        select = backend.dialect.render("sources/columns_of", columns=columns, source=relation.sql)
        answer = Answer(select, tuple(Output(column, "source") for column in columns))
        filling = tables.Filling("nbsql demo", "none", "demo", answer, relation)
        tables.write(db._store, workspace, filling, name, overwrite=False)
