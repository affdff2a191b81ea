"""Runs Python with the first release of nbsql, as git holds it, to make what that release made."""

import io
import subprocess
import sys
import tarfile
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from tests.support.processes import finished
from tests.support.samples import ROOT

FIRST_RELEASE = "50c5910"


@cache
def _checkout():
    command = ["git", "-C", ROOT, "archive", FIRST_RELEASE, "nbsql", "sql", "migrations"]
    archive = subprocess.run(command, capture_output=True, check=False)
    if archive.returncode:
        pytest.skip("this checkout lacks the first release")
    folder = TemporaryDirectory(prefix="nbsql-release-")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder.name, filter="data")
    return folder


def in_first_release(backend, code, *settings):
    """`code` has `db`, on a connection that has run the statements in `settings`."""
    script = f"""
import nbsql
assert nbsql.__file__.startswith({_checkout().name!r})
with nbsql.connect({backend.database!r}) as db:
    for setting in {settings!r}:
        db._runner.connection.exec_driver_sql(setting)
    db._runner.connection.commit()
    exec({code!r})
"""
    with backend.released():
        done = finished(
            sys.executable, "-c", script, environment={"PYTHONPATH": str(Path(_checkout().name))}
        )
    assert done.returncode == 0, done.stderr
