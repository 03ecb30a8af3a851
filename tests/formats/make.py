"""Packs a data folder and what was downloaded from it, for `test_released`. Run it once for each format."""

import sys
import tarfile
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from tests.support.stack import Stack, answer, eventually

TENANT = "Larkfield Health"
EVERYTHING = """
import hashlib, json
from ledger import records
rows = [row for model in records.sealed_models().values() for row in model.objects.all()]
opened = records.open_many(rows, bytes)
print(json.dumps({row.id: hashlib.sha256(opened[row.id]).hexdigest() for row in rows}))
"""
KEPT = ["*.zip", "*.jsonl", "*.json", "*.key", "data/*.sqlite3*", "data/anchors", "data/secrets/keyring.json"]


def fill(stack):
    api = stack.start("--demo").api(TENANT)

    def call(path, **body):
        return answer(api, api.post(f"/v1/{path}", json=body))

    def save(name, response):
        (stack.folder / name).write_bytes(response.raise_for_status().content)

    texts = ["Takes warfarin every evening.", "Rents a flat in Cork."]
    ids = call("memory/retain_batch", memories=[{"subject": "ines", "text": text} for text in texts])[
        "memory_ids"
    ]
    review = call("reviews", memory_ids=ids[1:], summary="The address was confirmed.")["id"]
    today = datetime.now(UTC).date().isoformat()
    id = call("erasures", subject="ines", concept="warfarin", received_on=today, regime="gdpr")["id"]
    call(f"erasures/{id}/confirm_identity", method="Signed in to the portal.")
    call(f"erasures/{id}/approve", digest=answer(api, api.get(f"/v1/erasures/{id}/plan"))["digest"])
    eventually(lambda: api.get(f"/v1/erasures/{id}").json()["outcome"])
    save("erasure.zip", api.get(f"/v1/erasures/{id}/bundle.zip"))
    save("review.zip", api.get(f"/v1/reviews/{review}/bundle.zip"))
    save(
        "memories.jsonl",
        api.post("/v1/memory/export", json={"destination": "An archive", "masked_text": True}),
    )
    save("ledger.jsonl", api.get("/v1/ledger/export"))
    (stack.folder / "verifier.key").write_text(call("ledger/checkpoint")["verifier_key"])
    stack.stop()
    (stack.folder / "records.json").write_text(stack.shell(EVERYTHING))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, Stack(scratch) as demo:
        fill(demo)
        with tarfile.open(Path(__file__).with_name(f"{sys.argv[1]}.tar.xz"), "x:xz") as archive:
            for path in sorted(path for pattern in KEPT for path in demo.folder.glob(pattern)):
                archive.add(path, path.relative_to(demo.folder))
