"""python -m benchmarks.accuracy FOLDER: accuracy and log-loss on every fifth row of each set.

FOLDER holds NAME.csv for each set, and index.json, which gives each NAME its "target" and its
"categorical", "numeric" and "text" columns. Sets with text or under 100 rows are left out.
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import nbsql

MODELS = ("Plain", "Tuned", "Logistic regression", "Gradient boosting")


def ours(train, test, facts, tune):
    kinds = {kind: facts[kind] for kind in ("categorical", "numeric")}
    with nbsql.connect() as db:
        model = db.train("m", train, target=facts["target"], tune=tune, **kinds)
        (summary,) = model.evaluate(test).rows()
    return summary["accuracy"], summary["log_loss"]


def theirs(model, train, test, target):
    model.fit(train.drop(columns=target), train[target])
    shares = model.predict_proba(test.drop(columns=target))
    truth = test[target].to_numpy()[:, None] == model.classes_
    right = truth[np.arange(len(test)), shares.argmax(axis=1)]
    return right.mean(), -np.log(np.maximum((shares * truth).sum(axis=1), 1e-15)).mean()


def figures(path, facts):
    target, levels, numbers = facts["target"], facts["categorical"], facts["numeric"]
    types = dict.fromkeys(levels, "category") | dict.fromkeys(numbers, float) | {target: str}
    frame = pd.read_csv(path, usecols=[*types], dtype=types, keep_default_na=False, na_values="")
    held_out = np.arange(len(frame)) % 5 == 4
    train, test = frame[~held_out], frame[held_out]
    found = [ours(train, test, facts, tune) for tune in (False, True)]
    train = train.dropna(axis="columns", how="all")  # the peers fail on an empty column
    levels, numbers = ([name for name in names if name in train] for names in (levels, numbers))
    test = test[train.columns]
    encoder = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), levels),
        (make_pipeline(SimpleImputer(), StandardScaler()), numbers),
    )
    peers = [
        make_pipeline(encoder, LogisticRegression(max_iter=1000)),
        HistGradientBoostingClassifier(random_state=0),
    ]
    return len(frame), np.array(found + [theirs(peer, train, test, target) for peer in peers])


def print_row(name, rows, found):
    cells = " | ".join(f"{accuracy:.3f} / {loss:.3f}" for accuracy, loss in found)
    print(f"| {name} | {rows} | {cells} |", flush=True)


def main(folder):
    print(f"| Set | Rows | {' | '.join(MODELS)} |\n| --- | --: |{' --: |' * len(MODELS)}")
    results = []
    for name, facts in json.loads((folder / "index.json").read_bytes()).items():
        if not facts["text"]:
            rows, found = figures(folder / f"{name}.csv", facts)
            if rows >= 100:
                results.append(found)
                print_row(name, f"{rows:,}", found)
    print_row("**Mean**", "", np.mean(results, axis=0))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
