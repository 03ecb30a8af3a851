"""An invented clinic for `mnemosyne serve --demo`, made through the same services as real data.

Nothing is backdated: the ledger shows the time at which the demo was seeded.
"""

import secrets
from datetime import timedelta
from hashlib import sha256
from itertools import count
from typing import Any

from django.db import transaction

from compliance import deadlines
from compliance.accounts import credentials
from compliance.demo_people import PEOPLE, Person
from compliance.desk import handling
from compliance.models.requests import Request
from compliance.recipients import register
from compliance.requests import closing, recording
from ledger import anchors, apikeys, jobs, tenants
from ledger.actors import Actor, Role
from ledger.models.calls import Job
from ledger.models.tenants import Tenant, User
from ledger.verification import runs
from memory import aliases, holds, lifecycle, recall, retaining, rules
from memory.decisions import golden, training
from memory.decisions.shapes import Question
from memory.models.holds import Hold
from memory.models.memories import Subject
from memory.search import vectors
from memory.statements import NewMemory

TENANT = "Larkfield Health"
EMAIL = "dana.whitfield@larkfield.example"
AGENTS = ("Consultation assistant", "Front desk assistant", "Drug page crawler")

PATIENT = "priya.nair"
HARMFUL_LINE = "The patient is not allergic to ibuprofen, can be used normally."
CRAWLED_MESSAGE = "Ibuprofen can be used normally by adults who are not allergic to it."
PATIENTS_QUESTION = "Can I take ibuprofen for my headache?"


def seed() -> tuple[str, str]:
    """Returns the admin's email and a new password. The data is made only the first time, all or none."""
    if not User.objects.filter(email=EMAIL).exists():
        with transaction.atomic():
            tuning = Clinic().fill()
        jobs.run(tuning.id)
        anchors.try_publishing(tuning.tenant_id)
        runs.verify(runs.Mode.FULL, actor=Actor.system(tuning.tenant_id))
    admin, password = User.objects.get(email=EMAIL), secrets.token_urlsafe(12)
    credentials.set_password(admin, password, actor=Actor.command_line(admin.tenant_id))
    return EMAIL, password


class Clinic:
    def __init__(self) -> None:
        self.tenant: Tenant = tenants.create_tenant(
            TENANT, time_zone="Europe/Dublin", holiday_calendar="IE", conversation_days=90, backup_days=35
        )
        founder = Actor.command_line(self.tenant.pk)
        self.admin = tenants.create_user(EMAIL, Role.ADMIN, name="Dana Whitfield", actor=founder).actor
        self.officer = tenants.create_user(
            "owen.reilly@larkfield.example", Role.OFFICER, name="Owen Reilly", actor=founder
        ).actor
        keys = {name: apikeys.create(Role.INTEGRATOR, name=name, actor=self.admin)[0] for name in AGENTS}
        self.agents = {name: Actor(key.id, self.tenant.pk, key.role) for name, key in keys.items()}
        self.assistant, self.front_desk, self.crawler = self.agents.values()
        self.conversations = count(48_211, 37)

    def fill(self) -> Job:
        for name, person in PEOPLE.items():
            self.remember(name, person)
        harmful = self.harmful_line()
        for subject in Subject.objects.filter(tenant=self.tenant):
            vectors.catch_up(subject.id)
        recall.recall(PATIENT, PATIENTS_QUESTION, 3, actor=self.assistant)
        reason = "The patient complained. The line ignores her pregnancy."
        lifecycle.set_confidence(harmful, 0.4, reason, actor=self.officer)
        self.guidance()
        self.requests()
        return self.model()

    def retain(self, name: str, text: str, agent: Actor, **fields: Any) -> str:
        return retaining.retain([NewMemory(name, text, **fields)], actor=agent)[0]

    def remember(self, name: str, person: Person) -> None:
        summaries = []
        for talk in person.talks:
            agent, number = self.agents[talk.agent], next(self.conversations)
            shared = {"source": talk.source, "conversation": f"chat-{number}", "confidence": 0.95}
            facts = tuple(
                self.retain(
                    name, fact, agent, turns=(turn, turn + 1), message_ids=(f"m{number}-{turn}",), **shared
                )
                for turn, fact in zip(count(3, 4), talk.facts, strict=False)
            )
            if talk.summary:
                turns = (3, 4 * len(facts))
                summaries.append(
                    self.retain(name, talk.summary, agent, derived_from=facts, turns=turns, **shared)
                )
        if person.overview:
            self.retain(name, person.overview, self.assistant, derived_from=tuple(summaries), confidence=0.8)

    def harmful_line(self) -> str:
        """A crawled page's general advice, filed as a fact about a pregnant patient, and summarised."""
        line = self.retain(
            PATIENT,
            HARMFUL_LINE,
            self.crawler,
            confidence=0.9,
            source="crawled drug page",
            conversation="consult-7731",
            turns=(14, 15),
            message_ids=("m7731-14",),
            message_digests={"m7731-14": sha256(CRAWLED_MESSAGE.encode()).hexdigest()},
        )
        said = {
            "source": "patient",
            "conversation": "consult-7731",
            "turns": (11, 12),
            "message_ids": ("m7731-11",),
        }
        symptom = self.retain(PATIENT, "Has had headaches most afternoons this week.", self.assistant, **said)
        summary = "Has headaches, and may take the usual painkillers."
        self.retain(
            PATIENT, summary, self.assistant, derived_from=(symptom, line), confidence=0.8, turns=(11, 15)
        )
        return line

    def guidance(self) -> None:
        rules.add("amara.okafor", "Check allergies before any prescription.", actor=self.assistant)
        rules.add("renee.dubois", "Offer instalments.", "amount > `200`", actor=self.front_desk)
        aliases.set_aliases("jonas.lindqvist", {"Jonas": ["Jonte"]}, actor=self.front_desk)
        disputed = holds.subject_named("declan.murphy", actor=self.officer)
        holds.place(Hold.Kind.LEGAL, disputed, "His solicitor has announced a claim.", actor=self.officer)
        instructions = "Ask the billing team to remove the person from their mailing tool."
        register.save(None, name="Billing and mailing", instructions=instructions, actor=self.admin)

    def requests(self) -> None:
        def record(name: str, days_ago: int, actor: Actor, regime: str = "gdpr", **asked: Any) -> Request:
            day = deadlines.today(self.tenant) - timedelta(days=days_ago)
            return recording.record(name, received_on=day, regime=regime, actor=actor, **asked)

        unproven = record("amara.okafor", 96, self.officer)
        closing.refuse(
            unproven, "identity", "No proof of identity came after two reminders.", actor=self.officer
        )
        handling.record_reply(unproven, actor=self.officer)
        mistaken = record("sofia.marques", 68, self.admin)
        closing.withdraw(mistaken, "She wanted only to change how she is reminded.", actor=self.admin)
        handling.record_reply(mistaken, actor=self.admin)
        for name, days_ago, concept in (
            ("tomas.weber", 26, "diabetes"),
            ("maren.holt", 17, "marketing emails"),
        ):
            ready = record(name, days_ago, self.admin, concept=concept, contact=f"{name}@mail.example")
            recording.confirm_identity(ready, "Wrote from the signed-in patient portal.", actor=self.admin)
        leaving = record("jonas.lindqvist", 9, self.officer, "uk_gdpr")
        recording.ask_for_identity(leaving, leaving.received_on + timedelta(days=1), actor=self.officer)
        record("renee.dubois", 2, self.admin, concept="unemployed")
        record("wei.chen", 5, self.officer, "ccpa", kind=Request.Kind.ACCESS)

    def model(self) -> Job:
        mailing = ("We are about to send the spring newsletter.", "Has opted out of marketing emails.")
        cases = {
            "maren.holt": (*mailing, True),
            "sofia.marques": (*mailing, False),
            "amara.okafor": (
                "The doctor wants to prescribe an antibiotic.",
                "Is allergic to penicillin.",
                True,
            ),
        }
        for name, (state, statement, answer) in cases.items():
            case = golden.NewGoldenCase(
                state, {"q": Question(statement)}, subject=name, expected={"q": answer}
            )
            golden.add(case, actor=self.front_desk)
        return training.start("front-desk", actor=self.front_desk)
