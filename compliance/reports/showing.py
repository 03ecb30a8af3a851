"""A sealed report with today's disclosures attached: as a document, as JSON, as a PDF and as a bundle."""

from typing import Any, Literal

import msgspec
from django.http import HttpResponse

from compliance.reports import copies, pdf, sealing
from compliance.reports.documents import (
    DAMAGED,
    ERASED,
    WITHHELD,
    Bullets,
    Document,
    Facts,
    Paragraph,
    Section,
    Text,
)
from compliance.reports.kinds import Kind, Reader
from ledger import anchors, evidence, records
from ledger.actors import Actor
from ledger.errors import Conflict

ZIP = "application/zip"
State = Literal["disclosed", "erased", "withheld", "damaged"]
ABSENCES: dict[Text, State] = {ERASED: "erased", WITHHELD: "withheld", DAMAGED: "damaged"}


class ReportDisclosure(msgspec.Struct):
    id: str
    state: State
    content: Any = None


class ReportAnswer(msgspec.Struct):
    """`hash` is the SHA-256 of `report` as canonical JSON, and is in the ledger entry at `position`."""

    report: sealing.ReportBody
    hash: str
    position: int
    anchored: bool
    disclosures: list[ReportDisclosure]


class Showing:
    """One report before one reader. Nothing that it makes is stored."""

    def __init__(self, kind: Kind, about: str, *, actor: Actor) -> None:
        records.get(kind.model, about, actor=actor)
        report = sealing.latest(about, actor=actor)
        if report is None:
            raise Conflict(f"This {kind.model._meta.verbose_name} has no report yet: it is still open.")
        self.kind, self.report, self.actor = kind, report, actor
        self.reader = Reader(report.body.disclosures, actor=actor)
        self.reader.report = report.body

    def on_page(self) -> Document:
        self.reader.log("report")
        return self._document()

    def as_json(self) -> ReportAnswer:
        reader, report = self.reader, self.report
        disclosures = [
            ReportDisclosure(id, "disclosed", msgspec.Raw(reader.payloads[id]))
            if id in reader.payloads
            else ReportDisclosure(id, ABSENCES[reader.absent(id)])
            for id in report.body.disclosures
        ]
        self._record_copy("json")
        return ReportAnswer(report.body, report.hash, report.position, self._anchored(), disclosures)

    def as_pdf(self) -> HttpResponse:
        content = self._pdf()
        self._record_copy("pdf")
        return pdf.attachment(content, f"{self.report.body.reference}.pdf")

    def as_bundle(self) -> HttpResponse:
        content = evidence.bundle(
            self.actor.tenant_id,
            report=self.report.json,
            report_position=self.report.position,
            files={"report.pdf": self._pdf()},
            positions=self.report.body.entries,
            disclose=self.reader.rows,
        )
        self._record_copy("bundle")
        return pdf.attachment(content, f"{self.report.body.reference}.zip", ZIP)

    def _anchored(self) -> bool:
        return anchors.covers(self.actor.tenant_id, self.report.position)

    def _document(self) -> Document:
        content = msgspec.convert(self.report.body.content, self.kind.content, str_keys=True)
        document = self.kind.document(content, self.reader)
        return msgspec.structs.replace(document, sections=[*document.sections, *self._about_the_proof()])

    def _about_the_proof(self) -> list[Section]:
        body, reader = self.report.body, self.reader
        sealed = (
            f"{reader.name(body.sealed_by)} sealed this report on {reader.when(body.sealed_at)}, by writing its hash "
            f"into entry {self.report.position:,} of the ledger. The report still matches that entry, which "
        ) + ("is under a signed checkpoint." if self._anchored() else "is not under a signed checkpoint yet.")
        attached = (
            "Personal text is no part of what was sealed. It is attached when the report is shown, and reads "
            "“Erased” once it has been erased; the report verifies either way."
        )
        checking = (
            "Anyone can check the evidence bundle without this server. They should get the verifier key by another "
            "route than this report, and compare it with the one below."
        )
        facts = {
            "Command": f"mnemosyne verify {body.reference}.zip --key VERIFIER_KEY",
            "Verifier key": anchors.verifier_key(self.actor.tenant_id),
            "Report hash (SHA-256)": self.report.hash,
            "Report of": body.about,
        }
        codes = Facts([(label, Text(fact, "code")) for label, fact in facts.items()])
        limits = Bullets([*body.reach, attached] if body.disclosures else body.reach)
        return [
            Section("How far the proof reaches", [Paragraph(sealed), limits], closing=True),
            Section("How to check this report", [Paragraph(checking), codes], technical=True, closing=True),
        ]

    def _pdf(self) -> bytes:
        issuer, reference = self.reader.tenant.name, self.report.body.reference
        return pdf.render(
            self._document(), issuer=issuer, reference=reference, footer=f"SHA-256 {self.report.hash}"
        )

    def _record_copy(self, format: str) -> None:
        self.reader.log("report")
        body = self.report.body
        copies.record(
            self.reader.rows,
            subjects=body.subjects,
            about=body.about,
            reference=body.reference,
            format=format,
            actor=self.actor,
        )
