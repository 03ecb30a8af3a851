"""Every URL of the product, and a tenant that has a real record behind each of them."""

import json
import re
from dataclasses import dataclass
from itertools import product

import msgspec
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import URLResolver, get_resolver

from compliance.models.recipients import Notice
from compliance.pages.guards import Page
from compliance.reviews import reviewing
from ledger import alarms, anchors
from ledger.findings import damaged_anchors
from ledger.models.entries import Entry, Tombstone
from ledger.verification import runs
from memory import retention
from memory.models.memories import Memory
from tests.support.erasures import NEXT_YEAR, Case

PERSON, LINE, REMARK = "renee.quill", "Takes lithium every morning.", "Her solicitor Thackeray wrote."
PERSONAL = re.compile(rb"quill|lithium|thackeray", re.IGNORECASE)
PARAMETER = re.compile(r"\(\?P<\w+>.*?\)|<\w+:\w+>")

# The first pattern that matches a route's start says which kind of record each of its parameters is.
PARAMETERS = {
    r"(v1/memory|memories)/": ["memory"],
    r"people/": ["subject"],
    r"(v1/access_requests/|requests/\S+/access)": ["access"],
    r"requests/\S+/letters/": ["request", "letter"],
    r"requests/\S+/recipients/": ["request", "recipient"],
    r"(v1/erasures|v1/requests|requests)/": ["request"],
    r"reviews/\S+/steps/": ["review", "step"],
    r"(v1/)?reviews/": ["review"],
    r"(v1|recipients)/notices/": ["notice"],
    r"(v1/)?recipients/": ["recipient"],
    r"(v1/)?holds/": ["hold"],
    r"(v1/)?ledger/alarms/": ["alarm"],
    r"(v1/jobs|ledger/verify)/": ["verifying"],
    r"ledger/checks/": ["check"],
    r"ledger/entries/": ["position"],
    r"v1/decisions/": ["decision"],
    r"v1/batches/": ["batch"],
    r"search/": ["search"],
    r"settings/retention/preview/": ["preview"],
    r"settings/retention/": ["retention"],
    r"transfer/import/": ["import"],
    r"\^account/reset/": ["step", "step"],
    r"admin/\^": ["app"],
    **{
        f"admin/\\w+/{kind}/": [kind]
        for kind in ("tenant", "user", "apikey", "entry", "tombstone", "subject", "memory")
    },
}


@dataclass(frozen=True)
class Route:
    method: str
    pattern: str
    body: object = None

    def __str__(self):
        return f"{self.method} /{PARAMETER.sub('{}', self.pattern).replace('^', '').replace('$', '')}"

    @property
    def is_api(self):
        return self.pattern.startswith("v1/")

    @property
    def kinds(self):
        count = len(PARAMETER.findall(self.pattern))
        found = (kinds for start, kinds in PARAMETERS.items() if re.match(start, self.pattern))
        kinds = next(found, []) if count else []
        assert len(kinds) == count, f"Say in PARAMETERS which records stand behind {self}"
        return kinds


def routes(patterns=None, prefix=""):
    for url in get_resolver().url_patterns if patterns is None else patterns:
        pattern = prefix + str(url.pattern)
        if isinstance(url, URLResolver):
            yield from routes(url.url_patterns, pattern)
        elif endpoints := getattr(getattr(url.callback, "cls", None), "endpoints", None):
            yield from (
                Route(method.upper(), pattern, each.hints.get("body")) for method, each in endpoints.items()
            )
        else:
            methods = url.callback.methods if isinstance(url.callback, Page) else ("GET", "POST")
            yield from (Route(method, pattern) for method in methods)


class Furnished:
    """Fills a tenant with each kind of record, some in several states."""

    def __init__(self, cast):
        self.cast, api, admin = cast, cast.api, cast.admin.actor
        line, other = cast.retain(PERSON, LINE, "Lives in Cork.", source="patient", message_ids=("m1",))
        cast.retain(PERSON, "Is on lithium.", derived_from=(line,))
        cast.retain("tom.quill", "Had two knee operations.", "Owes 40 euros.")
        held = cast.retain("lea.quill", "Is vegan.", "Has a claim pending.")
        api.call("memory/recall", subject=PERSON, query="medicine")
        api.call(f"memory/{line}/confidence", confidence=0.6, reason=REMARK)
        question = {"subject": PERSON, "state": "A visit.", "questions": {"q": {"text": "Takes medicine."}}}
        recipient = api.call("recipients", name="Billing", always=True, instructions="Ring them.")["id"]
        rule = api.call("memory/rules", subject=PERSON, text="Ask about lithium.")
        golden = api.call("golden", **question, expected={"q": True})["id"]

        ready, closed = Case(api, PERSON, "lithium"), Case(api, "tom.quill", "knee operation")
        telling, unidentified = Case(api, "lea.quill", "vegan"), Case(api, "lea.quill", identified=False)
        ready.call("notes", text=REMARK)
        api.call(f"requests/{ready.id}/extend", reason=REMARK, sent_on="2026-03-20")
        ready.plan()
        closed.call("recipients", recipient=recipient, leave_out_because="They never had it.")
        closed.approve()
        telling.approve()
        asked = {"subject": PERSON, "received_on": "2026-03-05", "regime": "gdpr"}
        access = [api.call("access_requests", **asked)["id"] for _ in range(2)]
        for id in access:
            api.call(f"access_requests/{id}/confirm_identity", method=REMARK)
        doubtful = [
            item["id"] for item in api.read(f"access_requests/{access[1]}/items")["items"] if item["doubt"]
        ]
        api.call(f"access_requests/{access[1]}/choose", withhold=doubtful)
        digest = api.read(f"access_requests/{access[1]}/items")["digest"]
        api.call(f"access_requests/{access[1]}/provide", digest=digest, purposes="To give advice.")

        file = SimpleUploadedFile("lines.csv", f"subject,text\n{PERSON},Asked about lithium.\n".encode())
        verifying = runs.start("full", actor=admin)
        alarms.sound(admin.tenant_id, [damaged_anchors("a tile is missing")])
        terms = retention.Terms(days=3650)
        self.records = {
            "memory": [line],
            "subject": [Memory.objects.get(id=line).subject],
            "request": [ready.id, closed.id, telling.id, unidentified.id],
            "access": access,
            "review": [
                reviewing.open_review([line], REMARK, actor=admin).id,
                api.call("reviews", memory_ids=[line], summary=REMARK)["id"],
            ],
            "recipient": [recipient],
            "notice": [Notice.objects.get(request_id=telling.id).id],
            "hold": [api.call("holds", memory_id=held[1], reason=REMARK)["id"]],
            "alarm": [alarms.open_alarms(admin.tenant_id).first().id],
            "verifying": [verifying.id],
            "check": [runs.history(admin.tenant_id).first().id],
            "decision": [api.call("decisions", **question)["id"]],
            "batch": [api.call("batches", requests=[question])["id"]],
            "search": [api.call("search", phrase="lithium")["id"]],
            "preview": [retention.start_preview(terms, actor=admin).id],
            "retention": [retention.add(terms, actor=admin).id],
            "import": [cast.pages().post("/transfer/import", {"file": file}).url.split("/")[-1]],
            "tenant": [admin.tenant_id],
            "user": [cast.auditor.pk],
            "apikey": [cast.agent.key.id],
            "entry": [Entry.objects.filter(tenant=cast.tenant).first().pk],
            "tombstone": [Tombstone.objects.filter(tenant=cast.tenant).first().pk],
            "position": [5],
            "step": [1, 2, 3, 4, 5],
            "letter": ["reply", "acknowledgement", "extension"],
            "app": ["ledger"],
        }
        anchors.try_publishing(admin.tenant_id)
        # A well-formed value for each field that a body can need, so that a call gets as far as its record.
        self.fields = {
            **asked,
            **question,
            **dict.fromkeys(
                ["reason", "text", "explanation", "message", "method", "statement", "summary"], "Words."
            ),
            **dict.fromkeys(
                ["concept", "query", "question", "phrase", "name", "model", "digest"], "medicine"
            ),
            "memory_id": line,
            "memory_ids": [line],
            "by": other,
            "duplicates": [other],
            "items": [line],
            "ids": [golden, *rule.values()],
            "id": self.records["batch"][0],
            "probe": line,
            "recipient": recipient,
            "assignee": None,
            "memories": [{"subject": PERSON, "text": "Words."}],
            "requests": [question],
            "aliases": {"Renee": ["Nee"]},
            "answers": {"q": True},
            "expected": {"q": True},
            "confidence": 0.5,
            "helpful": True,
            "choice": "erase",
            "ground": "unfounded",
            "asked_on": NEXT_YEAR,
            "days": 3650,
        }

    def addresses(self, route):
        """The route with each record that can stand behind it."""
        template = str(route).partition(" ")[2]
        return [template.format(*ids) for ids in product(*(self.records[kind] for kind in route.kinds))]

    def call(self, client, route, address, also=()):
        """The answer, with its body in `data`. `also` names optional fields to send."""
        client.raise_request_exception = False
        if route.method == "GET":
            response = client.get(address)
        elif route.is_api:
            fields = msgspec.structs.fields(route.body) if route.body not in (None, bytes) else ()
            body = {
                field.name: self.fields[field.name]
                for field in fields
                if field.required or field.name in also
            }
            response = client.post(address, json.dumps(body), content_type="application/json")
        else:
            response = client.post(address)
        response.data = response.getvalue()
        return response
