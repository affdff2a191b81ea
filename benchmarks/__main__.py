"""python -m benchmarks [SUITE ...]: both sides in one run, as medians, in Markdown."""

import argparse
import importlib
import os
import tempfile

from benchmarks.timing import Bench

SUITES = ("core", "shapes", "features", "text", "tuned", "estimator")
SUITES += ("postgresql", "sqlite", "mariadb", "spark")

# Where these are set, they hold NumPy to slower kernels. It is not imported yet.
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument(
    "suites", nargs="*", metavar="SUITE", help=f"{', '.join(SUITES)} (default: core)"
)
parser.add_argument("--repeats", type=int, default=5)
parser.add_argument("--scale", type=float, default=1, help="multiplies the row counts")
arguments = parser.parse_args()

with tempfile.TemporaryDirectory(prefix="nbsql-benchmark-") as folder:
    for suite in arguments.suites or ["core"]:
        if suite not in SUITES:
            parser.error(f"there is no suite {suite}")
        importlib.import_module(f"benchmarks.{suite}").run(
            Bench(arguments.repeats, arguments.scale), folder
        )
