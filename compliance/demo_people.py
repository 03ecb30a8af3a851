"""The demo's people, and what its agents remember about them. All of it is invented."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Talk:
    """One conversation: the facts taken from it, and the summary that was made of them."""

    facts: tuple[str, ...]
    summary: str = ""
    source: str = "patient"
    agent: str = "Consultation assistant"


@dataclass(frozen=True)
class Person:
    talks: tuple[Talk, ...]
    overview: str = ""


def front_desk(*facts: str, summary: str = "") -> Talk:
    return Talk(facts, summary, agent="Front desk assistant")


PEOPLE = {
    "tomas.weber": Person(
        (
            Talk(
                (
                    "Was diagnosed with type 2 diabetes in 2021.",
                    "Takes insulin every evening to keep his blood sugar down.",
                    "Has his eyes checked every spring because of his diabetes.",
                ),
                "Has a long-term condition that is reviewed twice a year.",
            ),
            front_desk(
                "Prefers appointments before ten in the morning.",
                "Cycles to the clinic and needs no parking.",
                summary="Comes early, by bicycle.",
            ),
        ),
        "A regular patient who likes early appointments for his reviews.",
    ),
    "maren.holt": Person(
        (
            front_desk(
                "Has opted out of marketing emails.",
                "Pays her invoices by direct debit.",
                "Has her check-up at the Harbour Road clinic.",
            ),
        )
    ),
    "jonas.lindqvist": Person(
        (
            Talk(
                ("Had a knee operation in March.", "Sees a physiotherapist on Tuesdays."),
                "Is recovering well from surgery.",
                source="physician",
            ),
            front_desk("Is moving to Gothenburg and closing his account.", "Wants invoices on paper."),
        )
    ),
    "amara.okafor": Person(
        (
            Talk(("Is allergic to penicillin.", "Carries an inhaler for her asthma."), source="physician"),
            front_desk(
                "Books appointments for her son Chidi too.", "Was referred by her neighbour Jonas Lindqvist."
            ),
        )
    ),
    "renee.dubois": Person(
        (
            Talk(
                ("Gets migraines about twice a month.", "Elle ne boit pas de café."),
                "Manages them by diet.",
            ),
            front_desk("Has been out of work since May.", "Asked to pay in three instalments."),
        )
    ),
    "wei.chen": Person(
        (
            Talk(("Takes tablets for high blood pressure.", "他对花生过敏。")),
            front_desk("Needs a Mandarin interpreter for video calls."),
        )
    ),
    "declan.murphy": Person(
        (
            Talk(("Hurt his back in a fall at the clinic's entrance.",), source="physician"),
            front_desk(
                "Disputes the invoice for his scan.", "Has asked that his solicitor be copied on letters."
            ),
        )
    ),
    "sofia.marques": Person(
        (
            Talk(("Had travel vaccinations for Tanzania.", "Is training for a half marathon.")),
            front_desk("Prefers reminders by text message."),
        )
    ),
    "priya.nair": Person(
        (
            Talk(
                ("Is 31 weeks pregnant with her first child.", "Takes folic acid and an iron supplement."),
                "Has an uncomplicated pregnancy in its third trimester.",
            ),
            front_desk("Prefers video consultations in the evening."),
        )
    ),
}
