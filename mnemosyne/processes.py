"""The command line of each process that a running Mnemosyne is made of."""

import os
import sys

PYTHON = [sys.executable, "-m"]
CELERY = [*PYTHON, "celery", "--app", "mnemosyne.celery", "--quiet"]
POOLS = {
    # What people wait for: erasures, verification, imports and training.
    "jobs": ["--concurrency", str(min(max(os.cpu_count() or 2, 2), 4)), "--max-memory-per-child", "600000"],
    # Short periodic tasks, which a long job must not delay.
    "upkeep": ["--pool", "threads", "--concurrency", "4"],
    "index": ["--pool", "solo"],
}


def commands(host: str, port: int, web_workers: int = 1) -> dict[str, list[str]]:
    web = [*_web(host, port), "--workers", str(web_workers)]
    return {"web": web, **{queue: _worker(queue) for queue in POOLS}, "beat": [*CELERY, "beat"]}


def _web(host: str, port: int) -> list[str]:
    serving = ["--interface", "wsgi", "--host", host, "--port", str(port), "--blocking-threads", "16"]
    upkeep = ["--respawn-failed-workers", "--workers-kill-timeout", "3", "--no-ws", "--log-level", "error"]
    return [*PYTHON, "granian", *serving, *upkeep, "mnemosyne.wsgi:application"]


def _worker(queue: str) -> list[str]:
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    command = [*CELERY, "worker", "--queues", queue, "--hostname", f"{queue}@%h", *POOLS[queue], *alone]
    return ["nice", "-n", "19", *command] if queue == "index" else command
