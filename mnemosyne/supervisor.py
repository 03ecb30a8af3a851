"""Keeps child processes running until told to stop, then leaves none behind."""

import logging
import signal
import subprocess
import threading
from contextlib import suppress
from types import TracebackType

import psutil

GRACE_SECONDS = 4
log = logging.getLogger(__name__)


class Supervisor:
    def __init__(self, commands: dict[str, list[str]]) -> None:
        self.commands = commands
        self.children: dict[str, subprocess.Popen[bytes]] = {}
        self.offspring: dict[str, list[psutil.Process]] = {}
        self.stopping = threading.Event()

    def __enter__(self) -> "Supervisor":
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: self.stopping.set())
        for name in self.commands:
            self._start(name)
        return self

    def tend(self, seconds: float) -> bool:
        """Wait, then start again any child that has died. False once it is time to stop."""
        if self.stopping.wait(seconds):
            return False
        for name, child in self.children.items():
            if child.poll() is None:
                self._note_offspring(name)
            else:
                log.warning("The %s process ended with status %s; starting it again", name, child.returncode)
                _kill(self.offspring.pop(name, []))
                self._start(name)
        return True

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        """A job that is cut short here is picked up at the next start."""
        everyone = psutil.Process().children(recursive=True)
        everyone += [process for family in self.offspring.values() for process in family]
        for child in self.children.values():
            child.terminate()
        _kill(psutil.wait_procs(everyone, GRACE_SECONDS)[1])

    def _start(self, name: str) -> None:
        """Logs go to standard error. Standard output would carry only Celery's remarks on signals."""
        self.children[name] = subprocess.Popen(
            self.commands[name], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL
        )

    def _note_offspring(self, name: str) -> None:
        """A killed child cannot end its own children, and they cannot be found afterwards."""
        with suppress(psutil.NoSuchProcess):
            self.offspring[name] = psutil.Process(self.children[name].pid).children(recursive=True)


def _kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    psutil.wait_procs(processes, 1)
