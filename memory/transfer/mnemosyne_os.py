"""The export of the `mnemosyne-os` package (schema 1.0), in our columns."""

from typing import Any

import msgspec

from ledger.errors import Refused
from memory.models.memories import Memory

LAYERS = {"turn_summary": 1, "session_summary": 2, "topic_summary": 3}
# Our name for a column, and theirs, for saying where a mistake is.
THEIR_NAMES = {
    "memory_id": "id",
    "text": "content",
    "source": "source_type",
    "replaced_by": "superseded_by",
    "written_at": "created_at",
}


class Manifest(msgspec.Struct):
    record_count: int


def recognises(record: dict[str, Any]) -> bool:
    return "content" in record and "text" not in record and not {"mtype", "fact_type"}.isdisjoint(record)


def values_of(record: dict[str, Any]) -> dict[str, Any]:
    """Tags, entities and embeddings are left behind. A masked line gets its own text back, and stays masked."""
    meta = _object(record.get("meta"))
    pointer = _object(meta.get("pointer"))
    values = {ours: record.get(theirs) for ours, theirs in THEIR_NAMES.items()}
    values |= {
        "confidence": record.get("confidence"),
        "layer": LAYERS.get(str(meta.get("kind"))),
        "conversation": pointer.get("session_id") or meta.get("session_id"),
        "message_ids": pointer.get("message_ids") or record.get("source_message_ids"),
        "derived_from": pointer.get("children") or record.get("consolidated_from"),
        "state": _state(record, meta).value,
    }
    if pointer.get("turn_start") is not None:
        values["turns"] = [pointer["turn_start"], pointer.get("turn_end")]
    if meta.get("masked") and meta.get("masked_original"):
        values["text"] = meta["masked_original"]
    return values


def check_count(manifest: bytes, count: int) -> None:
    try:
        stated = msgspec.json.decode(manifest, type=Manifest).record_count
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise Refused("The manifest.json is not JSON with a record_count.", field="file") from None
    if stated != count:
        raise Refused(
            f"The manifest.json states {stated:,} memories, but the file has {count:,}.", field="file"
        )


def _state(record: dict[str, Any], meta: dict[str, Any]) -> Memory.State:
    """There, a superseded memory still has the status "active"."""
    if meta.get("masked"):
        return Memory.State.MASKED
    if record.get("status") == "deleted":
        return Memory.State.DELETED
    retired = record.get("verification") == "superseded" or record.get("status") not in (None, "active")
    return Memory.State.SUPERSEDED if retired or record.get("superseded_by") else Memory.State.ACTIVE


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
