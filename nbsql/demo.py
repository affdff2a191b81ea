"""A seeded, synthetic table of customers, and a model of which ones leave."""

import math
import random
from collections import Counter
from dataclasses import dataclass
from typing import Any

from nbsql import tables
from nbsql.database import Database
from nbsql.errors import NbsqlError
from nbsql.model import Model
from nbsql.questions import Answer
from nbsql.runner import Workspace
from nbsql.sources import open_source

MODEL, VIEW = "demo_churn", "demo_churn_scores"
CUSTOMERS, HELD_OUT = "demo_customers", "demo_held_out"
TRAINING_ROWS, HELD_OUT_ROWS = 8_000, 2_000


@dataclass(frozen=True)
class Outcome:
    model: Model
    accuracy: float
    baseline: float
    examples: list[dict[str, Any]]


def run(db: Database) -> Outcome:
    for model in db.models():
        if model.name == MODEL and not model.summary()["source"].endswith(CUSTOMERS):
            raise NbsqlError(f'You have a model "{MODEL}". Run the demo with another --db.')
    generator = random.Random(1)
    rows = [_customer(number + 1, generator) for number in range(TRAINING_ROWS + HELD_OUT_ROWS)]
    _save(db, CUSTOMERS, rows[:TRAINING_ROWS])
    _save(db, HELD_OUT, rows[TRAINING_ROWS:])

    model = db.train(MODEL, CUSTOMERS, target="churned")
    model.predict(HELD_OUT).to_view(VIEW)
    scored = model.predict(HELD_OUT, keep=["customer_id", "contract", "churned"]).rows()
    scored.sort(key=lambda row: row["customer_id"])
    right = sum(row["predicted_churned"] == row["churned"] for row in scored)
    commonest = max(Counter(row["churned"] for row in scored).values())
    shown = ("customer_id", "contract", "churned", "predicted_churned", "probability_yes")
    examples = [{name: row[name] for name in shown} for row in scored[:6]]
    return Outcome(model, right / len(scored), commonest / len(scored), examples)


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
    runner = db._runner
    with Workspace(runner) as workspace, runner.writing(f"table {name}"):
        relation = open_source(workspace, rows, {})
        columns = {column: f"r.{column}" for column in relation.names}
        select = runner.engine.render("store/columns_of", columns=columns, source=relation.sql)
        tables.write(runner, Answer(select, ()), relation, name, replace=False)
