"""Files in and out."""

import json

from memory.transfer import importing
from memory.transfer.reading import Options


def jsonl(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def about(subject, *texts):
    return jsonl(*({"subject": subject, "text": text} for text in texts))


def send(api, data, query="", **extra):
    return api.post(f"/v1/memory/import{query}", data, content_type="application/octet-stream", **extra)


def imported(api, data, query=""):
    """How many rows were imported, already there, and erased."""
    response = send(api, data, query)
    assert response.status_code == 200, response.content
    return tuple(response.json()[count] for count in ("imported", "duplicates", "erased"))


def exported(api, **body):
    response = api.post("/v1/memory/export", body)
    assert response.status_code == 200, response.content
    return response.getvalue()


def rows(api, **body):
    return [json.loads(line) for line in exported(api, **body).splitlines()]


def texts(api, subject="mira"):
    return [line["text"] for line in api.call("memory/list", subject=subject)["lines"]]


def staged(cast, data):
    return importing.stage(importing.plan_of(data, Options(), actor=cast.system), actor=cast.system)


def run(cast, started, progress=lambda done, total: None):
    return importing.run(started.id, actor=cast.system, progress=progress)
