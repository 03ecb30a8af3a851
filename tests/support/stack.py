"""The real product in its own processes, for tests and benchmarks."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import httpx

from tests.support import postgres

ROOT = Path(__file__).resolve().parents[2]
OWN_VARIABLES = (*postgres.VARIABLES, "CELERY_BROKER_URL", "MNEMOSYNE_KEYRING", "MNEMOSYNE_URL", "DJANGO_")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(check, seconds=90):
    """The first true value that `check` gives."""
    deadline = time.monotonic() + seconds
    while not (value := check()):
        assert time.monotonic() < deadline, f"still not true after {seconds} s"
        time.sleep(0.1)
    return value


@contextmanager
def running(command, **options):
    process = subprocess.Popen([str(part) for part in command], **options)
    try:
        yield process
    finally:
        process.terminate()
        process.wait(30)


def redis_command(port, folder):
    return ["redis-server", "--bind", "127.0.0.1", "--port", port, "--dir", folder, "--appendonly", "yes"]


class Stack:
    """`mnemosyne serve` on a folder: embedded, or on PostgreSQL and a Redis of its own."""

    def __init__(self, folder, *, server=None, env=None):
        self.folder, self.server = Path(folder), server
        self.data, self.log = self.folder / "data", self.folder / "serve.log"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(OWN_VARIABLES)}
        self.env |= {"MNEMOSYNE_DATA": str(self.data), "PYTHONPATH": str(ROOT), **(env or {})}
        self.process: Any = None
        self._cleanup = ExitStack()

    def __enter__(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        if self.server:
            port = free_port()
            self.env |= postgres.database_variables(self.server)
            self.env["CELERY_BROKER_URL"] = f"redis://127.0.0.1:{port}/0"
            self._cleanup.enter_context(postgres.databases(self.server, self.env))
            self._cleanup.enter_context(running(redis_command(port, self.folder), stdout=subprocess.DEVNULL))
            self.run("init")
        return self

    def __exit__(self, *error):
        self.stop()
        self._cleanup.close()

    def start(self, *options):
        command = [sys.executable, "-m", "mnemosyne", "serve", "--port", str(self.port), *options]
        with self.log.open("ab") as log:
            before = log.tell()
            self.process = subprocess.Popen(command, env=self.env, stdout=log, stderr=log, cwd=self.folder)

        def ready():
            assert self.process.poll() is None, self.log.read_text()
            return b"Ctrl-C" in self.log.read_bytes()[before:]

        eventually(ready, 900)
        return self

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.send_signal(signal.SIGINT)
            self.process.wait(30)

    def run(self, *arguments, check=True, **options):
        command = [sys.executable, "-m", "mnemosyne", *map(str, arguments)]
        done = subprocess.run(
            command, env=self.env, capture_output=True, text=True, cwd=self.folder, **options
        )
        assert done.returncode == 0 or not check, done.stderr
        return done

    def shell(self, code):
        """Run Python against this stack's databases, and return what it printed."""
        return self.run("shell", "--no-imports", "-c", code).stdout.strip()

    def api(self, tenant="acme", role="officer"):
        key = self.run("apikey", "create", "--tenant", tenant, "--role", role).stdout.split()[-1]
        client = httpx.Client(base_url=self.url, headers={"Authorization": f"Bearer {key}"}, timeout=120)
        return self._cleanup.enter_context(client)


def answer(client, response):
    """A call's own JSON answer, after following any 202."""
    while response.status_code == 202:
        time.sleep(0.1)
        response = client.get(response.headers["Location"])
    assert response.status_code == 200, response.text
    return response.json()
