"""Rows that wait to be imported, and the guard that keeps erased lines from being imported again."""

from collections.abc import Iterable, Sequence

from ledger import chain, records, tombstones
from ledger.actors import Actor
from ledger.models.sealed import Sealed
from memory.models.transfer import Import, Upload
from memory.place import UNREADABLE, WHOLE, Certainty, Item, Scope, TextPlace
from memory.transfer import replay, uploads
from memory.transfer.linking import Pending

SUREST_FIRST = list(Certainty)
PREVIEWED = 20

tombstones.before_erasing.append(replay.before_erasing)


class Uploads(TextPlace):
    name = "uploads"
    label = "Uploads"
    description = "The person's rows in files that wait to be imported. The other rows of such a file stay."
    model = Upload

    def texts(self, rows: Iterable[Sealed]) -> dict[str, str]:
        return {id: _preview(pending) for id, pending in uploads.rows_of(rows).items()}

    def find(self, scope: Scope) -> list[Item]:
        stored = self.rows(scope)
        if scope.whole:
            return self.items({row.id: (Certainty.CERTAIN, WHOLE) for row in stored}, scope.subject)
        opened = uploads.rows_of(stored)
        hits = _hits(scope, opened.values())
        found = {row.id: (Certainty.POSSIBLE, UNREADABLE) for row in stored if row.id not in opened}
        for id, pending in opened.items():
            if certainties := [hits[row.id] for row in pending if row.id in hits]:
                why = "Has rows, not yet imported, that match. Only those rows are erased."
                found[id] = min(certainties, key=SUREST_FIRST.index), why
        return self.items(found, scope.subject)

    def erase(self, scope: Scope, ids: Sequence[str], *, actor: Actor, cause: str) -> list[str]:
        """A sealed record cannot be edited, so the rows that stay are sealed again in a new one."""
        with chain.writing(scope.tenant_id):
            stored = {row.id: row for row in Upload.objects.filter(subject=scope.subject).order_by("written")}
            opened = uploads.rows_of(stored.values())
            hits = _hits(scope, opened.values())
            gone = super().erase(scope, ids, actor=actor, cause=cause)
            for id in opened.keys() & set(gone):
                _take_out(stored[id], opened[id], hits)
        return gone


def _hits(scope: Scope, uploaded: Iterable[list[Pending]]) -> dict[str, Certainty]:
    """The rows within the scope, by id. Sources come before their summaries."""
    rows = [row for pending in uploaded for row in pending]
    if scope.whole:
        return {row.id: Certainty.CERTAIN for row in rows}
    hits = dict.fromkeys(scope.memory_ids, Certainty.CERTAIN)
    for row, judged in zip(rows, scope.judge([row.text for row in rows]), strict=True):
        reasons = [hits.get(id) for id in (row.id, *row.sources)] + [judged]
        if any(reasons):
            hits[row.id] = min(filter(None, reasons), key=SUREST_FIRST.index)
    return hits


def _take_out(upload: Upload, pending: list[Pending], hits: dict[str, Certainty]) -> None:
    """A doubtful row goes with a sure one but leaves no fingerprint, so importing the file again restores it."""
    going = [row for row in pending if row.id in hits]
    surest = min((hits[row.id] for row in going), key=SUREST_FIRST.index, default=None)
    replay.remember(upload.tenant_id, {upload.subject: [row.text for row in going if hits[row.id] == surest]})
    if staying := [row for row in pending if row.id not in hits]:
        draft = uploads.draft(upload.import_id, upload.number, upload.subject, staying)
        records.create_many(Upload, [draft], actor=Actor.system(upload.tenant_id))
    if started := Import.objects.filter(id=upload.import_id).first():
        uploads.note_erased(started, [row.number for row in going])
        started.new -= len(going)
        started.save(update_fields=["erased_rows", "new"])


def _preview(pending: list[Pending]) -> str:
    more = [f"… and {len(pending) - PREVIEWED:,} more rows"] if len(pending) > PREVIEWED else []
    return "\n".join([row.text for row in pending[:PREVIEWED]] + more)
