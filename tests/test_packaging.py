"""nbsql works when it is installed, with only the packages that its core asks for."""

import importlib.metadata
import os
import shutil
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from tests.support.samples import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def run(*command):
    # Nothing may lead back to the checkout.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout


def pip(*arguments):
    # The build's tools and the dependencies are here already, so this needs no network.
    return run(sys.executable, "-m", "pip", *arguments, "--no-deps", "--no-build-isolation")


def needed(requirements):
    for requirement in map(Requirement, requirements):
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            yield (distribution := importlib.metadata.distribution(requirement.name))
            yield from needed(distribution.requires or [])


@pytest.fixture
def repository(tmp_path):
    """The working tree as a commit, so that a file which git ignores is missed."""
    if not shutil.which("git") or not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    git = ("git", "-C", tmp_path / "repository", f"--work-tree={ROOT}")
    run("git", "init", tmp_path / "repository")
    run(*git, "add", "--all")
    run(*git, "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "test")
    return tmp_path / "repository"


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installed_copy_runs_the_demo_outside_the_checkout(way, request, tmp_path):
    venv.create("core", symlinks=True)
    (packages,) = Path("core").glob("lib/*/site-packages")
    for distribution in needed(PROJECT["dependencies"]):
        for name in {file.parts[0] for file in distribution.files} - {"..", "__pycache__"}:
            if not (packages / name).exists():
                (packages / name).symlink_to(distribution.locate_file(name))
    if way == "wheel":
        pip("wheel", ROOT, "--wheel-dir", "dist")
        (source,) = Path("dist").glob("nbsql-*.whl")
    else:
        source = f"git+{request.getfixturevalue('repository').as_uri()}"
    pip("install", source, "--target", packages)

    nbsql = ("core/bin/python", packages / "bin/nbsql")
    assert "predicted_" in run(*nbsql, "demo")
    assert PROJECT["version"] in run(*nbsql, "--version")
    location = run("core/bin/python", "-c", "import nbsql; print(nbsql.__file__)")
    assert Path(location.strip()).is_relative_to(tmp_path)


def test_the_extra_all_holds_every_other():
    extras = PROJECT["optional-dependencies"]
    (everything,) = map(Requirement, extras["all"])
    assert everything.extras == set(extras) - {"all", "dev", "test"}
