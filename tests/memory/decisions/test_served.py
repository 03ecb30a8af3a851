import time


def test_real_workers_index_train_and_run_batches_and_write_no_text_to_disk(stack):
    api = stack.api("served-decisions")

    def call(path, **body):
        response = api.post(f"/v1/{path}", json=body)
        while response.status_code == 202:
            response = api.get(response.headers["Location"])
            time.sleep(0.2)
        assert response.status_code == 200, response.text
        return response.json()

    def eventually(check):
        deadline = time.monotonic() + 120
        while not (result := check()):
            assert time.monotonic() < deadline
            time.sleep(0.2)
        return result

    subject = "quokka-subject"
    questions = {"quokka_id": {"text": "Which quokka?", "options": ["quokka one", "quokka two"]}}
    request = {"subject": subject, "state": {"quokka_key": "quokka state"}, "questions": questions}
    call("memory/retain", subject=subject, text="Feeds the quokka.")
    call("memory/rules", subject=subject, text="Never wake the quokka.", condition="quokka_key")
    call("memory/aliases", subject=subject, aliases={"quokka": ["quokka friend"]})
    eventually(lambda: call("memory/recall", subject=subject, query="quokka query")["pending"] == 0)
    call("golden", **request, expected={"quokka_id": "quokka two"})
    request["model"] = call("finetune", name="quokka model")["model"]
    decision = call("decisions", **request)
    call(f"decisions/{decision['id']}/label", answers={"quokka_id": "quokka two"})
    batch = call("batches", requests=[request])["id"]
    [result] = eventually(lambda: api.get(f"/v1/batches/{batch}").json()["results"])

    assert result["decision"]["answers"]["quokka_id"]["choice"] == "quokka two"
    assert result["decision"]["lines_used"] == decision["lines_used"] != []
    files = [
        stack.log,
        *(path for path in stack.data.rglob("*") if path.is_file() and "broker" not in path.parts),
    ]
    assert [path.name for path in files if b"quokka" in path.read_bytes()] == []
