"""Production as separate processes, on a PostgreSQL and a Redis that a test may kill and search."""

import glob
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import httpx
import psutil
import psycopg

from tests.support import postgres
from tests.support.stack import Stack, eventually, free_port, redis_command

AS_OWNER = {"user": "postgres", "cwd": "/"} if os.geteuid() == 0 else {}  # PostgreSQL will not run as root


def postgres_program(name):
    return max(glob.glob(f"/usr/lib/postgresql/*/bin/{name}"), default=None) or shutil.which(name)


class Cluster(Stack):
    def __init__(self):
        super().__init__(tempfile.mkdtemp(prefix="mnemosyne-cluster-"))
        self.postgres_data, self.redis_data = self.folder / "postgres", self.folder / "redis"
        self.ports = [self.port, free_port()]
        postgres_port, redis_port = free_port(), free_port()
        self.address = f"postgres://postgres@127.0.0.1:{postgres_port}/postgres"
        self.env |= postgres.database_variables(self.address)
        self.env |= {"CELERY_BROKER_URL": f"redis://127.0.0.1:{redis_port}/0", "MNEMOSYNE_URL": self.url}
        listen = ["-h", "127.0.0.1", "-p", postgres_port, "-k", "", "-N", "200"]
        run = [sys.executable, "-m", "mnemosyne", "run"]
        self.commands = {
            "postgres": [postgres_program("postgres"), "-D", self.postgres_data, *listen],
            "redis": redis_command(redis_port, self.redis_data),
            **{f"web {n}": [*run, "web", "--port", port] for n, port in enumerate(self.ports)},
            **{f"{queue} {n}": [*run, queue] for queue in ("jobs", "upkeep") for n in range(2)},
            "index": [*run, "index"],
            "beat": [*run, "beat"],
        }
        self.processes = {}

    def __enter__(self):
        self.folder.chmod(0o755)
        self.redis_data.mkdir()
        self.postgres_data.mkdir(mode=0o700)
        if AS_OWNER:
            shutil.chown(self.postgres_data, "postgres")
        initdb = [
            postgres_program("initdb"),
            "-A",
            "trust",
            "-U",
            "postgres",
            "-E",
            "UTF8",
            "--locale=C",
            "--no-sync",
        ]
        subprocess.run([*initdb, self.postgres_data], check=True, capture_output=True, **AS_OWNER)
        try:
            self._set_up()
        except BaseException:
            self.__exit__()
            raise
        return self

    def _set_up(self):
        self.launch("postgres")
        with psycopg.connect(self.address, autocommit=True) as connection:
            for name in postgres.VARIABLES:
                connection.execute(f"CREATE DATABASE {Path(self.env[name]).name}")
        for command in ("init", "migrate", "fetch_models"):
            self.run(command)
        for name in list(self.commands)[1:]:
            self.launch(name)
        self.wait_until_serving()

    def __exit__(self, *error):
        for name in list(self.processes)[::-1]:
            if name == "postgres":  # an immediate shutdown, which frees its shared memory
                self.processes[name].send_signal(3)
                self.processes[name].wait(30)
            else:
                self.kill(name)
        self._cleanup.close()
        shutil.rmtree(self.folder)

    def launch(self, name):
        options = AS_OWNER if name == "postgres" else {"env": self.env, "cwd": self.folder}
        with self.log.open("ab") as log:
            self.processes[name] = psutil.Popen(
                list(map(str, self.commands[name])), stdout=log, stderr=log, **options
            )
        if name == "postgres":
            eventually(self._postgres_answers)

    def kill(self, name):
        """`kill -9` of a process that this cluster started, with its children."""
        process = self.processes[name]
        process.suspend()  # so that it starts no child that we would miss
        family = [*process.children(recursive=True), process]
        for member in family:
            with suppress(psutil.NoSuchProcess):
                member.kill()
        psutil.wait_procs(family, 10)

    def wait_until_serving(self):
        def serving(port):
            with suppress(httpx.TransportError):
                return httpx.get(f"http://127.0.0.1:{port}/healthz").is_success

        eventually(lambda: all(map(serving, self.ports)), 300)

    def _postgres_answers(self):
        assert self.processes["postgres"].poll() is None, self.log.read_text()[-2000:]
        with suppress(psycopg.OperationalError), psycopg.connect(self.address):
            return True
