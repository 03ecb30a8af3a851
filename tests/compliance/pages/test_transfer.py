from django.core.files.uploadedfile import SimpleUploadedFile

from memory.models.transfer import Upload
from tests.support.transfer import about, texts


def upload(client, data, **fields):
    return client.post("/transfer/import", {"file": SimpleUploadedFile("memories", data)} | fields)


def test_nothing_is_imported_until_the_preview_is_confirmed(acme):
    client = acme.pages()
    url = upload(client, about("mira", "<b>Likes tea.</b>")).url
    assert "&lt;b&gt;Likes tea." in client.get(url).text and texts(acme.api) == []
    assert [client.post(url).status_code for _ in range(2)] == [302, 302]
    assert "1 of 1 row came in" in client.get(url).text and texts(acme.api) == ["<b>Likes tea.</b>"]


def test_a_discarded_upload_is_erased_and_cannot_be_started(acme):
    client = acme.pages()
    url = upload(client, about("mira", "Likes tea.")).url
    client.post(url, {"discard": ""})
    assert not Upload.objects.exists() and client.post(url).status_code == 409


def test_a_preview_is_closed_to_outsiders_and_shows_an_auditor_no_text(acme, outsider):
    url = upload(acme.pages(), about("mira", "Likes tea.")).url
    assert outsider.pages().get(url).status_code == 404
    auditor = acme.pages(acme.auditor)
    seen = auditor.get(url).text
    assert "To import" in seen and "Likes tea" not in seen and "mira" not in seen
    assert auditor.post(url).status_code == 403


def test_an_export_of_one_person_never_widens_to_everyone(acme):
    acme.retain("mira", "Likes tea.")
    form = {"format": "csv", "destination": "Counsel"}
    for scope, subject in (("subject", ""), ("subject", "nobody"), ("tenant", "mira")):
        response = acme.pages().post("/transfer/export", form | {"scope": scope, "subject": subject})
        assert list(response.context["form"].errors) == ["subject"]
