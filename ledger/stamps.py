"""Having checkpoints time-stamped, when an RFC 3161 authority is configured."""

from django.conf import settings

from ledger.anchor_storage import Shelf
from ledger.errors import Unavailable
from ledger.models.anchors import Anchor, Stamp
from ledger.proofs.errors import ProofError
from ledger.proofs.timestamps import check_stamp, request_stamp

TIMEOUT_SECONDS = 5


def stamp_latest(tenant_id: int) -> None:
    """Stamp the last checkpoint unless it has a stamp. A failure is kept for `anchors.status` to show."""
    anchors = Anchor.objects.filter(tenant_id=tenant_id, size__gt=0)
    if not settings.TIMESTAMP_URL or not (anchor := anchors.first()):
        return
    if Stamp.objects.filter(tenant_id=tenant_id, size=anchor.size, checkpoint=anchor.checkpoint).exists():
        return
    try:
        _stamp(anchor)
        trouble = ""
    except (ProofError, OSError) as error:
        trouble = f"No time-stamp was accepted: {error}."
    except Unavailable as error:
        trouble = error.detail
    anchors.exclude(stamp_trouble=trouble).update(stamp_trouble=trouble)


def stamp_all() -> None:
    for tenant_id in list(Anchor.objects.values_list("tenant_id", flat=True)):
        stamp_latest(tenant_id)


def earliest(tenant_id: int, size: int, verifier_key: str) -> Stamp | None:
    """The first stamp on a checkpoint by this key of at least `size` entries, which dates them best."""
    stamps = Stamp.objects.filter(tenant_id=tenant_id, size__gte=size, verifier_key=verifier_key)
    return stamps.order_by("size").first()


def _stamp(anchor: Anchor) -> None:
    shelf = Shelf(anchor.tenant)
    checkpoint = shelf.open(anchor.checkpoint.encode())
    response = request_stamp(checkpoint.note, _send)
    roots = settings.TIMESTAMP_ROOTS.read_bytes() if settings.TIMESTAMP_ROOTS else None
    time = check_stamp(response, checkpoint.note, roots)
    stem = f"timestamps/{checkpoint.size}-{checkpoint.key.id.hex()}"
    shelf.write(f"{stem}.checkpoint", checkpoint.note)
    shelf.write(f"{stem}.tsr", response)
    Stamp.objects.create(
        tenant=anchor.tenant,
        size=checkpoint.size,
        verifier_key=str(checkpoint.key),
        checkpoint=anchor.checkpoint,
        response=response,
        time=time,
    )


def _send(request: bytes) -> bytes:
    import httpx  # slow to import, and most processes never need it

    headers = {"Content-Type": "application/timestamp-query"}
    try:
        answer = httpx.post(settings.TIMESTAMP_URL, content=request, headers=headers, timeout=TIMEOUT_SECONDS)
        return answer.raise_for_status().content
    except httpx.HTTPError as error:
        raise Unavailable(f"The time-stamp authority is out of reach ({type(error).__name__}).") from None
