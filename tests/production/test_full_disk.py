import os
import subprocess

import pytest

from tests.support.stack import Stack, answer


@pytest.fixture
def small_disk(tmp_path):
    if "TEST_POSTGRES_URL" in os.environ:
        pytest.skip("the embedded set-up")
    folder = tmp_path / "data"
    folder.mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=24m", "tmpfs", folder], capture_output=True
    ).returncode:
        pytest.skip("needs the right to mount a small file system")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def test_a_full_disk_gives_a_clear_error_and_a_valid_chain(small_disk):
    ballast = small_disk / "ballast"
    ballast.write_bytes(bytes(14 * 2**20))
    with Stack(small_disk.parent) as stack:
        api, acknowledged = stack.start().api(), 0
        batch = {"memories": [{"subject": "ines", "text": "word " * 400}] * 50}
        while (response := api.post("/v1/memory/retain_batch", json=batch)).is_success:
            acknowledged += 50
            assert acknowledged < 20_000
        assert (response.status_code, "disk is full" in response.json()["detail"]) == (507, True)

        ballast.unlink()
        assert answer(api, api.post("/v1/memory/list", json={"subject": "ines"}))["count"] == acknowledged > 0
        answer(api, api.post("/v1/memory/retain_batch", json=batch))
        answer(api, api.post("/v1/ledger/checkpoint"))
        assert answer(api, api.post("/v1/ledger/verify", json={"mode": "full"}))["valid"]
