"""What PostgreSQL and Redis keep on disk, and rotation while they serve."""

import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import psycopg

from tests.support.cluster import postgres_program
from tests.support.postgres import VARIABLES
from tests.support.stack import answer, eventually, running

SUBJECT, LINES = "ottoline-quarrie", ["Is prescribed levetiracetam.", "Keeps a ferret called Bartholomew."]


def files_holding(needles, folder):
    found = []
    for path in folder.rglob("*"):
        try:
            content = path.read_bytes().lower()
        except (IsADirectoryError, FileNotFoundError):
            continue
        found += [path for needle in needles if needle.lower().encode() in content]
    return found


def test_no_text_or_subject_id_reaches_postgresql_or_redis(cluster):
    api = cluster.api("tenant-in-the-clear")

    def call(path, **body):
        return answer(api, api.post(f"/v1/{path}", json=body, headers={"Idempotency-Key": "once"}))

    call("memory/retain_batch", memories=[{"subject": SUBJECT, "text": text} for text in LINES])
    call("memory/recall", subject=SUBJECT, query="levetiracetam")
    today = datetime.now(UTC).date().isoformat()
    id = call("erasures", subject=SUBJECT, concept="levetiracetam", received_on=today, regime="gdpr")["id"]
    call(f"erasures/{id}/confirm_identity", method="Ottoline rang us.")
    call(f"erasures/{id}/approve", digest=answer(api, api.get(f"/v1/erasures/{id}/plan"))["digest"])
    assert eventually(lambda: api.get(f"/v1/erasures/{id}").json()["outcome"]) == "erased"

    assert files_holding(["tenant-in-the-clear"], cluster.postgres_data / "pg_wal")
    assert files_holding(["ledger.jobs.run"], cluster.redis_data)
    assert files_holding(["ottoline", "levetiracetam", "Bartholomew"], cluster.folder) == []


def restored_copies(cluster):
    for number, variable in enumerate(VARIABLES):
        live = cluster.env[variable]
        with psycopg.connect(cluster.address, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE copy{number}")
        copy = live.replace(Path(live).name, f"copy{number}")
        dump = subprocess.run(
            [postgres_program("pg_dump"), "-Fc", live], check=True, capture_output=True
        ).stdout
        subprocess.run([postgres_program("pg_restore"), "-d", copy], input=dump, check=True)
        yield copy


def test_a_rotation_killed_halfway_loses_no_line(cluster):
    api = cluster.api("rotating")
    batch = {"memories": [{"subject": f"person {n % 5}", "text": f"Order {n}."} for n in range(5000)]}
    for _ in range(3):
        answer(api, api.post("/v1/memory/retain_batch", json=batch))

    def masters_in_use():
        with psycopg.connect(cluster.env["VAULT_DATABASE_URL"]) as vault:
            query = "SELECT count(DISTINCT substr(wrapped, 1, 4)) FROM ledger_vaultkey WHERE wrapped > %s"
            return vault.execute(query, [bytes(200)]).fetchone()[0]

    def all_is_there():
        result = answer(api, api.post("/v1/ledger/verify", json={"mode": "full"}))
        listed = answer(api, api.post("/v1/memory/list", json={"subject": "person 4"}))
        return result["valid"] and len(listed["lines"]) == 1000

    rotate = [sys.executable, "-m", "mnemosyne", "rotate", "master"]
    with running(rotate, env=cluster.env, stderr=subprocess.PIPE) as rotation:
        rotation.stderr.read(1)  # the first sign of progress
        rotation.kill()
    assert masters_in_use() == 2
    assert all_is_there()

    cluster.run("rotate", "master")
    assert masters_in_use() == 1
    assert "No backup" in cluster.run("rotate", "retire", check=False).stderr
    cluster.run("verify_backup", *restored_copies(cluster))
    cluster.run("rotate", "retire")
    assert all_is_there()
