"""Reading what a report route gives."""

import io
import zipfile

from pypdf import PdfReader

from ledger import anchors
from ledger.proofs.bundles import check_bundle
from ledger.proofs.notes import VerifierKey


def pdf_text(content):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(io.BytesIO(content)).pages).split())


def files_in(bundle):
    with zipfile.ZipFile(io.BytesIO(bundle)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def checked(bundle, cast):
    return check_bundle(io.BytesIO(bundle), VerifierKey.parse(anchors.verifier_key(cast.tenant.pk)))


def every_form(cast, path):
    """All the text of the report at /v1/`path` and at /`path`, by form."""
    files = files_in(cast.api.get(f"/v1/{path}/bundle.zip").content)
    return {
        "json": cast.api.get(f"/v1/{path}/report").text,
        "page": cast.pages().get(f"/{path}/report").text,
        "pdf": pdf_text(cast.api.get(f"/v1/{path}/report.pdf").content),
        "bundled pdf": pdf_text(files.pop("report.pdf")),
        "bundle": b" ".join(files.values()).decode(errors="replace"),
    }
