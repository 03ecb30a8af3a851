import json
import logging
from contextlib import nullcontext
from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from ledger import apikeys, jobs, limits
from ledger.errors import Conflict
from ledger.http import bodies, routes
from ledger.models.calls import Job
from ledger.models.tenants import ApiKey
from memory import erasing
from memory.models.memories import Memory
from mnemosyne.logs import JsonFormatter

LINE = {"subject": "ines", "text": "Rents flat 4."}


def retain_once(api, body=LINE, key="k1"):
    return api.post("/v1/memory/retain", body, headers={"Idempotency-Key": key})


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (rb'{"subject": "s", "text": "a\u0000b"}', "NUL"),
        (rb'{"subject": "s", "text": "a\ud800b"}', "surrogate"),
        (b'{"subject": "s", "text": "t", "confidence": NaN}', "NaN"),
        (b'{"subject": "s", "text": "\xff"}', "UTF-8"),
        (b'{"subject": "s"}', "text"),
        (b"[" * 100_000, "Expected `object`"),
    ],
)
def test_a_bad_body_gets_its_cause(acme, raw, cause):
    response = acme.api.post("/v1/memory/retain", raw)
    assert response.status_code == 400
    assert cause in response.json()["detail"]


def test_a_backslash_before_u0000_is_plain_text(acme):
    acme.api.call("memory/retain", subject="s", text=r"Typed \u0000 once.")
    assert acme.api.call("memory/list", subject="s")["lines"][0]["text"] == r"Typed \u0000 once."


def test_a_body_past_the_limit_is_refused_unread(acme):
    response = acme.api.post("/v1/memory/retain", LINE, CONTENT_LENGTH=str(limits.BODY_BYTES + 1))
    assert (response.status_code, "32 MiB" in response.json()["detail"]) == (413, True)


def test_nesting_is_refused_just_past_the_limit():
    bodies.check_nesting(json.loads("[" * 32 + "]" * 32), field="state")
    with pytest.raises(Exception, match="nested more than 32"):
        bodies.check_nesting(json.loads("[" * 33 + "]" * 33), field="state")


def test_calls_past_the_rate_limit_are_told_when_to_return(acme, settings):
    settings.CALLS_PER_MINUTE = 1
    last = [acme.api.post("/v1/memory/list", {"subject": "s"}) for _ in range(4)]
    refused = next(response for response in last if response.status_code == 429)
    assert 0 < int(refused["Retry-After"]) <= 60
    assert acme.agent.call("memory/list", subject="s")["count"] == 0


def test_a_revoked_or_promoted_key_is_refused(acme):
    apikeys.revoke(acme.api.key.id, actor=acme.system)
    ApiKey.objects.filter(id=acme.agent.key.id).update(role="officer")
    assert {api.post("/v1/memory/retain", LINE).status_code for api in (acme.api, acme.agent)} == {401}


@pytest.mark.parametrize("around", [nullcontext, transaction.atomic])
def test_a_key_in_use_is_refused_as_soon_as_it_is_revoked(acme, around):
    for api in (acme.key("integrator") for _ in range(5)):
        with around():
            assert apikeys.holder_of(api.secret) and not apikeys.holder_of(api.secret[:-1])
            apikeys.revoke(api.key.id, actor=acme.system)
        assert api.post("/v1/memory/retain", LINE).status_code == 401


def test_a_repeated_write_is_done_once(acme, outsider):
    assert retain_once(acme.api).json() == retain_once(acme.api).json() != retain_once(outsider.api).json()
    assert retain_once(acme.api, LINE | {"text": "Another."}).status_code == 409
    assert Memory.objects.filter(tenant=acme.tenant).count() == 1


def test_a_repeated_write_does_not_bring_back_an_erased_line(acme):
    erasing.erase(Memory, [retain_once(acme.api).json()["memory_id"]], actor=acme.system, cause="delete")
    assert "erased" in retain_once(acme.api).json()["detail"]
    assert not Memory.objects.exists()


def test_a_refused_write_leaves_its_key_free(acme):
    assert retain_once(acme.api, LINE | {"text": " "}).status_code == 400
    assert retain_once(acme.api).status_code == 200


@pytest.fixture
def doubling(monkeypatch):
    def double(job, actor, number):
        if number < 0:
            raise Conflict("Not below zero.", field="number")
        return {"double": 2 * number}

    monkeypatch.setattr(jobs, "kinds", dict(jobs.kinds))
    return jobs.kind("double")(double)


def test_a_job_whose_worker_died_answers_202_until_it_is_revived(acme, doubling):
    job = jobs.start("double", actor=acme.agent.actor, number=4)
    Job.objects.update(state="running", result={})
    waiting = routes.job_response(jobs.wait(job, 0), acme.agent.actor)
    jobs.revive()
    assert acme.agent.get(waiting["Location"]).status_code == 202
    assert acme.key("integrator").get(waiting["Location"]).status_code == 403
    Job.objects.update(heartbeat=timezone.now() - timedelta(minutes=1))
    jobs.revive()
    assert acme.agent.get(waiting["Location"]).json() == {"double": 8}


def test_a_refused_job_gives_the_calls_own_refusal(acme, doubling):
    response = acme.api.get(f"/v1/jobs/{jobs.start('double', actor=acme.api.actor, number=-1).id}")
    assert (response.status_code, response.json()["field"]) == (409, "number")


def test_a_log_line_keeps_an_errors_type_and_drops_what_it_quotes():
    error = ValueError("Rents flat 4.")
    record = logging.LogRecord(
        "celery", logging.ERROR, "", 0, "raised %r", (error,), (ValueError, error, None)
    )
    line = JsonFormatter().format(record)
    assert json.loads(line)["error"] == "ValueError"
    assert "flat" not in line
