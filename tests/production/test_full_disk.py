import os
import shutil
import subprocess
from contextlib import contextmanager

import psycopg
import pytest

from tests.support.stack import Stack, answer


@contextmanager
def small_disk(folder):
    """Gives a file whose removal makes room."""
    folder.mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=24m", "tmpfs", folder], capture_output=True
    ).returncode:
        pytest.skip("needs the right to mount a small file system")
    try:
        (folder / "ballast").write_bytes(bytes(14 * 2**20))
        yield folder / "ballast"
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def fill_and_recover(api, ballast):
    line, acknowledged = {"subject": "ines", "text": "word " * 400}, 0
    for path, body, lines in (("retain_batch", {"memories": [line] * 50}, 50), ("retain", line, 1)):
        while (response := api.post(f"/v1/memory/{path}", json=body)).is_success:
            acknowledged += lines
            assert acknowledged < 20_000
        assert (response.status_code, "disk is full" in response.json()["detail"]) == (507, True)

    ballast.unlink()
    assert answer(api, api.post("/v1/memory/list", json={"subject": "ines"}))["count"] == acknowledged > 0
    answer(api, api.post("/v1/memory/retain", json=line))
    answer(api, api.post("/v1/memory/retain_batch", json={"memories": [line] * 50}))
    answer(api, api.post("/v1/ledger/checkpoint"))
    assert answer(api, api.post("/v1/ledger/verify", json={"mode": "full"}))["valid"]


@pytest.mark.skipif("TEST_POSTGRES_URL" in os.environ, reason="the embedded set-up")
def test_a_full_disk_gives_a_clear_error_and_a_valid_chain(tmp_path):
    with small_disk(tmp_path / "data") as ballast, Stack(tmp_path) as stack:
        fill_and_recover(stack.start().api(), ballast)


def test_so_does_a_full_disk_under_postgresqls_tables(cluster):
    with small_disk(cluster.folder / "disk") as ballast:
        (space := ballast.with_name("tables")).mkdir()
        shutil.chown(space, cluster.postgres_data.owner())
        with psycopg.connect(cluster.env["DATABASE_URL"], autocommit=True) as connection:
            connection.execute(f"CREATE TABLESPACE small LOCATION '{space}'")
            for table in ("ledger_entry", "memory_memory"):
                connection.execute(f"ALTER TABLE {table} SET TABLESPACE small")
        fill_and_recover(cluster.api(), ballast)
