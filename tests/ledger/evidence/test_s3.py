"""Anchoring against SeaweedFS, a real S3-compatible server, on loopback."""

import json
import shutil
import subprocess
from contextlib import ExitStack, suppress

import pytest
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files.storage import storages

from ledger import anchors
from ledger.errors import Unavailable
from tests.support.insider import Insider
from tests.support.stack import eventually, free_port, running

SERVICES = ("master", "volume", "filer", "s3")


@pytest.fixture
def s3(tmp_path, settings, monkeypatch):
    """Gives a function that kills the server."""
    if not shutil.which("weed"):
        pytest.skip("SeaweedFS (weed) is not on PATH")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    identity = {
        "name": "anchors",
        "credentials": [{"accessKey": "key", "secretKey": "secret"}],
        "actions": ["Admin"],
    }
    (tmp_path / "s3.json").write_text(json.dumps({"identities": [identity]}))
    ports = {f"{service}.port{kind}": free_port() for service in SERVICES for kind in ("", ".grpc")}
    flags = (
        "-ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -s3 -s3.config=s3.json -s3.port.iceberg=0"
    )
    sizes = "-dir=. -master.volumeSizeLimitMB=16 -volume.max=20 -volume.minFreeSpace=0"
    command = [
        "weed",
        "server",
        *flags.split(),
        *sizes.split(),
        *(f"-{name}={port}" for name, port in ports.items()),
    ]
    options = {
        "bucket_name": "anchors",
        "endpoint_url": f"http://127.0.0.1:{ports['s3.port']}",
        "access_key": "key",
        "secret_key": "secret",
        "region_name": "us-east-1",
        "client_config": Config(
            retries={"total_max_attempts": 3}, s3={"addressing_style": "path"}, proxies={}
        ),
    }
    settings.STORAGES = settings.STORAGES | {
        "anchors": {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": options}
    }

    def made_bucket():
        with suppress(BotoCoreError, ClientError):
            return storages["anchors"].bucket.create()

    def takes_writes():
        """The bucket can be made before the server has a volume to write to."""
        with suppress(BotoCoreError, ClientError):
            return storages["anchors"].bucket.put_object(Key="ready", Body=b"ready")

    with ExitStack() as cleanup:
        log = cleanup.enter_context((tmp_path / "weed.log").open("wb"))
        server = cleanup.enter_context(running(command, cwd=tmp_path, stdout=log, stderr=subprocess.STDOUT))
        cleanup.callback(server.kill)
        eventually(made_bucket)
        eventually(takes_writes)
        yield lambda: (server.kill(), server.wait())


def test_anchoring_works_on_s3_and_an_outage_stops_no_write(s3, acme, verify):
    assert acme.api
    for _ in range(2):
        acme.retain("maria", *map(str, range(200)))
        checkpoint = anchors.publish(acme.tenant.pk)
    stored = {each.key.partition("/")[2] for each in storages["anchors"].bucket.objects.all()}
    assert {"checkpoint", "tile/0/000", "tile/entries/000"} <= stored
    assert "tile/0/000.p/204" not in stored
    result = verify()
    assert (result["valid"], result["anchored"], result["not_covered"]) == (True, checkpoint.size, [])
    assert not anchors.status(acme.tenant.pk).storage_is_local

    insider = Insider(acme.tenant)
    insider.cut(300)
    insider.run("DELETE FROM ledger_anchor")
    assert verify(records=False)["first_broken_at"] == 300

    s3()
    assert acme.retain("maria", "Written during the outage.")
    with pytest.raises(Unavailable):
        anchors.publish(acme.tenant.pk)
