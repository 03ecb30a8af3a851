import secrets
from contextlib import suppress

from tests.support.stack import answer
from tests.support.transfer import about


def test_a_file_is_imported_exported_and_erased_without_its_text_touching_the_disk(stack):
    api, name, word = stack.api("transfer"), secrets.token_hex(8), secrets.token_hex(8)
    data = about(name, *(f"{word} number {number}." for number in range(20)))
    assert answer(api, api.post("/v1/memory/import", files={"file": data}))["imported"] == 20
    assert api.post("/v1/memory/export", json={"subject": name}).text.count(word) == 20
    answer(api, api.post("/v1/memory/delete", json={"subject": name}))
    assert answer(api, api.post("/v1/memory/import", content=iter([data])))["erased"] == 20
    for path in stack.folder.rglob("*"):
        with suppress(IsADirectoryError, FileNotFoundError):  # the broker's files come and go
            assert not any(secret.encode() in path.read_bytes() for secret in (name, word)), path
