"""Runs nbsql in other processes and threads, and waits for conditions."""

import multiprocessing
import os
import pty
import re
import select
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import sqlalchemy as sa

import nbsql
from tests.support.samples import ROOT

NBSQL = [sys.executable, "-m", "nbsql"]
ENVIRONMENT = {"PYTHONPATH": str(ROOT)}

# A fork of a process that has done the imports starts in a fraction of the time.
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["tests.support.preloaded"])


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)
    return found


@contextmanager
def started(*command, environment=None, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    environment = os.environ | ENVIRONMENT | (environment or {})
    with subprocess.Popen(command, env=environment, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def finished(*command, **options):
    with started(*command, **options) as process:
        output = process.communicate(timeout=300)
    return subprocess.CompletedProcess(command, process.returncode, *output)


@contextmanager
def on_a_terminal(stream, *command):
    """Gives the process, and a function that reads what it has shown: all, or up to a pattern."""
    ours, theirs = pty.openpty()
    shown = bytearray()

    def screen(until=None):
        with suppress(OSError):  # how Linux reports that the other side has closed
            while not (until and re.search(until, shown.decode(errors="ignore"))):
                assert select.select([ours], [], [], 60)[0], shown
                if not (more := os.read(ours, 65536)):
                    break
                shown.extend(more)
        text = shown.decode(errors="ignore")
        assert not until or re.search(until, text), text
        return text

    terminal = {"TERM": "xterm", "COLUMNS": "120", "LINES": "40"}
    with os.fdopen(ours), started(*command, environment=terminal, **{stream: theirs}) as process:
        os.close(theirs)
        yield process, screen


def assert_fails_briefly(status, errors, message):
    assert re.search(message, errors), errors
    assert len(errors.strip().splitlines()) <= 2 and len(errors) < 400, errors
    assert status == 1


@contextmanager
def repeating(action, pause=0.002):
    """Call `action` over and over in a thread, from before the block. Gives what it returned."""
    results, done = [], threading.Event()

    def repeat():
        while not done.is_set():
            results.append(action())
            done.wait(pause)

    with ThreadPoolExecutor(1) as pool:
        loop = pool.submit(repeat)
        try:
            wait_until(lambda: results or loop.done())
            yield results
        finally:
            done.set()
            loop.result()


@contextmanager
def before_each_statement(action):
    def listener(_connection, _cursor, statement, *_):
        action(statement)

    sa.event.listen(sa.Engine, "before_cursor_execute", listener)
    try:
        yield
    finally:
        sa.event.remove(sa.Engine, "before_cursor_execute", listener)


@contextmanager
def forked(function, *arguments):
    process = FORKS.Process(target=function, args=arguments)
    process.start()
    try:
        yield process
        process.join(120)
    finally:
        process.kill()
        process.join()


def killed(backend, work, after, count=1, schema=None):
    """Run work(db) in a process that gets SIGKILL once `count` statements have matched `after`.

    Returns False if the work ended first.
    """
    with backend.released(), forked(_die, backend.database, schema, work, after, count) as process:
        pass
    assert process.exitcode in (0, -signal.SIGKILL)
    return process.exitcode != 0


def _die(database, schema, work, after, count):
    matched = []

    @sa.event.listens_for(sa.Engine, "after_cursor_execute")
    def _(_connection, _cursor, statement, *_):
        matched.extend(re.findall(rf"\A(?:{after})", statement.strip())[:1])
        if len(matched) == count:
            os.kill(os.getpid(), signal.SIGKILL)

    with nbsql.connect(database, schema=schema) as db:
        work(db)
