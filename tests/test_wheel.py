import os
import subprocess
import sys
import zipfile

import pytest

from tests.support.stack import ROOT


@pytest.mark.skipif(
    not (ROOT / ".git").exists() or "TEST_POSTGRES_URL" in os.environ, reason="once, in a checkout"
)
def test_the_wheel_holds_every_file_that_the_product_reads(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    packed = set(zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist())

    def tracked(*folders):
        return subprocess.check_output(["git", "ls-files", *folders], cwd=ROOT, text=True).split()

    assets = {f"mnemosyne/{path}" for path in tracked("templates", "static")}
    assert assets
    assert assets | set(tracked("mnemosyne", "ledger", "memory", "compliance")) <= packed
