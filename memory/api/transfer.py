import io
from typing import Any, Literal

import msgspec
from django.core.exceptions import SuspiciousOperation
from django.core.files.uploadhandler import MemoryFileUploadHandler
from django.http import HttpRequest, StreamingHttpResponse
from django.http.multipartparser import MultiPartParser, MultiPartParserError

from ledger.actors import Actor
from ledger.errors import Refused
from ledger.http import bodies
from ledger.http.bodies import Body
from ledger.http.routes import endpoint
from ledger.limits import Label
from ledger.models.calls import Job
from memory.statements import SubjectName
from memory.transfer import claiming, exporting, importing
from memory.transfer.importing import ImportResult
from memory.transfer.reading import Options


class ExportRequest(Body):
    subject: SubjectName | None = None
    format: Literal["jsonl", "csv"] = "jsonl"
    destination: Label = ""
    masked_text: bool = False


class ImportQuery(Body):
    dry_run: bool = False
    subject_column: Label = ""


class ImportFields(ImportQuery):
    subject: Label = ""


class ClaimRequest(Body):
    """`subject` takes over either `from_subject` or `export`, which is the text of an exported file."""

    subject: SubjectName
    from_subject: SubjectName | None = None
    export: str | None = None


@endpoint("POST", "memory/export", writes=False, answers=exporting.MEDIA_TYPES["jsonl"])
def export(actor: Actor, body: ExportRequest) -> StreamingHttpResponse:
    """Stream one subject's memories, or with no subject the whole tenant's, as JSON Lines or CSV.

    The ledger records the scope, the count and the `destination`. The whole tenant, and the text of masked
    lines, take an officer's key.
    """
    return exporting.export(
        body.subject,
        format=body.format,
        destination=body.destination,
        masked_text=body.masked_text,
        actor=actor,
    )


@endpoint("POST", "memory/import", slow=True, answers=ImportResult)
def import_file(actor: Actor, body: bytes, query: ImportQuery, request: HttpRequest) -> ImportResult | Job:
    """Import JSON Lines, CSV, our own export or a mnemosyne-os export, also in a zip.

    The body is the file. If its rows name no subject, send multipart/form-data instead, with the parts `file`
    and `subject`. A file with a mistake imports nothing. `dry_run` gives the counts and stores nothing.
    """
    values = msgspec.structs.asdict(query)
    if request.content_type == "multipart/form-data":
        body, form = _parts(body, request)
        values |= form
    fields = bodies.convert(values, ImportFields)
    options = Options(fields.subject, fields.subject_column)
    planned = importing.plan_of(body, options, actor=actor)
    if fields.dry_run:
        return planned.result()
    return importing.start(importing.stage(planned, actor=actor).id, actor=actor)


@endpoint("POST", "memory/claim", slow=True, answers=claiming.Claimed)
def claim(actor: Actor, body: ClaimRequest) -> claiming.Claimed | Job:
    """Take a subject, or an export of one, over into another subject.

    Times, confidence, pointers and states are kept. The first subject's records move with their ids, and its
    own id is erased, so that no second copy is left.
    """
    if body.from_subject is not None and body.export is None:
        return claiming.claim_subject(body.from_subject, body.subject, actor=actor)
    if body.export is not None and body.from_subject is None:
        return claiming.claim_export(body.export.encode(), body.subject, actor=actor)
    raise Refused("Give either `from_subject` or `export`.", field="from_subject")


def _parts(body: bytes, request: HttpRequest) -> tuple[bytes, dict[str, Any]]:
    headers = request.META | {"CONTENT_LENGTH": len(body)}
    try:
        fields, files = MultiPartParser(headers, io.BytesIO(body), [MemoryFileUploadHandler()]).parse()
    except (MultiPartParserError, SuspiciousOperation):
        raise Refused("The body is not well-formed multipart/form-data.") from None
    if len(found := files.getlist("file")) != 1:
        raise Refused("Send one file, in the part named file.", field="file")
    return found[0].read(), fields.dict()
