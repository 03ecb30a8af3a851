"""An erasure request as an officer's API key works it."""

from datetime import date, timedelta

NEXT_YEAR = str(date.today() + timedelta(days=365))  # noqa: DTZ011


class Case:
    def __init__(self, api, subject, concept=None, *, identified=True):
        self.api = api
        body = {"subject": subject, "received_on": "2026-03-05", "regime": "gdpr", "concept": concept}
        self.id = api.call("erasures", **body)["id"]
        self.path, self.page = f"erasures/{self.id}", f"/requests/{self.id}"
        if identified:
            self.call("confirm_identity", method="Replied from the address on file")

    def call(self, action, **body):
        return self.api.call(f"{self.path}/{action}", **body)

    def post(self, action, **body):
        return self.api.post(f"/v1/{self.path}/{action}", body)

    def status(self):
        return self.api.read(self.path)

    def plan(self):
        return self.api.read(f"{self.path}/plan")

    def items(self):
        return {item["id"]: item for item in self.plan()["items"]}

    def keep(self, *ids):
        return self.call("decide", items=ids, choice="keep", ground="legal_claims", review_on=NEXT_YEAR)

    def approve(self, **more):
        self.call("approve", digest=self.plan()["digest"], **more)
        return self.status()

    def report(self):
        return self.api.read(f"{self.path}/report")["report"]["content"]


def stored(cast, subject):
    return [line["text"] for line in cast.api.call("memory/list", subject=subject)["lines"]]
