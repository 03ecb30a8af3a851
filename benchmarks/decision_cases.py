"""Model-labelled cases for decisions. None was used to choose the engine's constants."""

from typing import Any

OTHER_LINES = [
    "Asked for statements in large print.",
    "Moved to the new tariff in February.",
    "Supports the local rugby club.",
    "Rang twice last month about a parcel.",
    "Pays by direct debit.",
    "Her daughter started school this year.",
]

# A line, the state of a decision, and ways to ask for what the line says.
FACTS: list[tuple[str, Any, list[str]]] = [
    ("Wanda Pike opted out of our marketing emails last week.", "The autumn offer is ready to send to Wanda.",
     ["Wanda has opted out of marketing.", "Has the customer opted out?", "Has opted out"]),
    ("Wrote in to say: please take me off your promotional list.", {"campaign": "new range", "channel": "email"},
     ["The customer has opted out of promotions.", "Has the customer asked to stop promotional mail?"]),
    ("Has type 1 diabetes and injects insulin.", "Planning the meals for a hospital stay.",
     ["The patient is diabetic.", "Does the patient use insulin?"]),
    ("Comes out in hives from latex gloves.", {"procedure": "dental filling"},
     ["The patient reacts badly to latex.", "Is the patient allergic to latex?"]),
    ("Retired from the railway in 2020.", "A mortgage application has come in.",
     ["The applicant is retired.", "Has the applicant stopped working?"]),
    ("Was declared bankrupt two years ago.", {"product": "credit card", "limit": 3000},
     ["The applicant has had money trouble.", "Was the applicant ever bankrupt?"]),
    ("Is registered blind and has a guide dog.", "Booking assistance at the station.",
     ["The passenger is visually impaired.", "Does the passenger travel with a dog?"]),
    ("Divorced from Milan since last spring.", "Updating the emergency contact.",
     ["The customer is divorced.", "Did her marriage end?"]),
    ("Gave up smoking ten years ago.", "Pricing a life policy.", ["The client used to smoke.", "Has quit smoking"]),
    ("Eats only halal food.", {"event": "conference lunch"},
     ["The guest has a dietary requirement.", "Does the guest eat halal?"]),
    ("Lost his driving licence for speeding.", "He wants to hire a van.",
     ["The customer has no driving licence.", "Has he been caught speeding?"]),
    ("Is two months behind with the rent.", "The tenant asks to renew the lease.",
     ["The tenant owes rent.", "Is the tenant in arrears?"]),
    ("Agreed to take part in the clinical trial.", {"task": "enrol patients"},
     ["The patient has consented to the trial.", "Did the patient agree to participate?"]),
    ("Works nights as a nurse.", "Choosing a delivery slot.", ["The customer works at night.", "Is she a nurse?"]),
    ("Returned the laptop because the screen was cracked.", "The customer asks where the refund is.",
     ["The laptop was damaged.", "Has the customer sent the laptop back?"]),
    ("Has a pacemaker fitted.", {"scan": "MRI"}, ["The patient has an implant.", "Has a pacemaker"]),
    ("Is fifteen years old.", "An order for wine has been placed.",
     ["The buyer is a minor.", "Is the buyer under 18?"]),
    ("Made a formal complaint about our engineer.", "Booking the next service visit.",
     ["The customer has complained before.", "Was the customer unhappy with the engineer?"]),
    ("Emigrated to New Zealand in June.", "Sending the annual statement by post.",
     ["The member has moved abroad.", "Does the member live in New Zealand?"]),
    ("Is afraid of flying and always goes by train.", "Arranging a trip to Vienna.",
     ["The traveller avoids planes.", "Does the traveller prefer trains?"]),
]  # fmt: skip

# A line, a state, a proposal, and whether the line speaks for it.
PROPOSALS: list[tuple[str, Any, str, bool]] = [
    ("Told us never to text him.", "His parcel is late.", "Should we send a text message?", False),
    ("Asked to be texted about every delay.", "His parcel is late.", "Should we send a text message?", True),
    ("Must not take aspirin.", "Has a headache.", "Should the patient take aspirin?", False),
    (
        "Her doctor told her to take aspirin daily.",
        "Morning round.",
        "Should the patient take aspirin?",
        True,
    ),
    ("Is allergic to shellfish.", "Choosing a starter.", "Should we serve prawns?", False),
    ("No credit is to be given on this account.", {"request": "pay later"}, "Should we give credit?", False),
    (
        "Always upgrade this guest when a suite is free.",
        "A suite is free.",
        "Should we upgrade the guest?",
        True,
    ),
    (
        "Unsubscribed from the newsletter.",
        "The June issue is ready.",
        "Should we send the newsletter?",
        False,
    ),
    ("Wants a reminder before each visit.", "The visit is tomorrow.", "Should we send a reminder?", True),
    ("Does not want visitors.", "A neighbour is at the desk.", "The visitor should be let in.", False),
]

# A line, a state, a question, and its options with the right one first.
CHOICES: list[tuple[str, Any, str, list[str]]] = [
    (
        "Only reads Polish.",
        "A notice is due.",
        "Which language should we use?",
        ["Polish", "English", "French"],
    ),
    ("Cycles to work every day.", "Travel survey.", "How does she commute?", ["by bike", "by car", "by bus"]),
    (
        "Plays the oboe in an orchestra.",
        "Choosing a gift.",
        "What is his hobby?",
        ["music", "sport", "cooking"],
    ),
    ("Pays everything in cash.", {"step": "checkout"}, "Payment method", ["cash", "card", "transfer"]),
    ("Lives in Osaka.", "Working out postage.", "Where does the buyer live?", ["Japan", "Brazil", "Spain"]),
    (
        "Is a new customer.",
        "I can't remember my password.",
        "What is the topic?",
        ["login", "delivery", "billing"],
    ),
    (
        "Is a new customer.",
        "Thank you, that was wonderful!",
        "How does she feel?",
        ["happy", "angry", "worried"],
    ),
    ("Wants letters, not emails.", "The renewal is due.", "How should we write?", ["by letter", "by email"]),
    ("Cannot digest dairy.", "Making a coffee.", "Which milk should we use?", ["oat milk", "cow's milk"]),
    (
        "Cannot climb stairs.",
        "Assigning a room.",
        "Which floor should we pick?",
        ["ground floor", "third floor"],
    ),
    ("Owns a red Fiat.", "Issuing a permit.", "What colour is the car?", ["red", "blue", "white"]),
    ("Is on the basic plan.", {"ticket": "slow sync"}, "Is the customer on the basic plan?", ["yes", "no"]),
]
