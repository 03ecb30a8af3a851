from prometheus_client.parser import text_string_to_metric_families


def scrape(client):
    text = client.get("/metrics", headers={"Authorization": "Bearer operator"}).content.decode()
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    return {
        (sample.name.removeprefix("mnemosyne_"), *sample.labels.values()): sample.value for sample in samples
    }


def test_metrics_need_the_operators_token(acme, client, settings):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 401
    settings.METRICS_TOKEN = "operator"
    assert acme.api.get("/metrics").status_code == 401


def test_metrics_follow_the_backlogs_and_deadlines(acme, outsider, client, settings):
    settings.METRICS_TOKEN = "operator"
    acme.retain("ines", "Rents flat 4.", "Swims on Mondays.")
    acme.api.call("erasures", subject="ines", received_on="2024-01-05", regime="gdpr")
    before = scrape(client)
    assert (before["overdue_requests", "acme"], before["overdue_requests", "globex"]) == (1, 0)
    assert before["index_backlog",] == 2
    assert before["anchor_lag_seconds", "acme"] > 0

    acme.api.call("ledger/checkpoint")
    acme.api.call("ledger/verify", mode="full")
    after = scrape(client)
    assert after["anchor_lag_seconds", "acme"] == 0
    assert after["full_verification_age_seconds", "acme"] < after["full_verification_age_seconds", "globex"]
