"""Passes Ctrl-C on to a statement that keeps Python from seeing it."""

import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def on_ctrl_c(action: Callable[[], object]) -> Iterator[None]:
    """Call `action` in another thread. KeyboardInterrupt is still raised as usual."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    reader, writer = socket.socketpair()
    writer.setblocking(False)

    def watch() -> None:
        while numbers := reader.recv(64):
            if signal.SIGINT in numbers:
                action()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    usual = signal.set_wakeup_fd(writer.fileno())
    try:
        yield
    finally:
        signal.set_wakeup_fd(usual)
        writer.close()
        watcher.join()
        reader.close()
