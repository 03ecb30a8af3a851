import io

import pytest
import typst
from hypothesis import given, settings
from hypothesis import strategies as st
from pypdf import PdfReader

from compliance.reports import pdf
from compliance.reports.documents import (
    ERASED,
    Bullets,
    Chart,
    Document,
    Facts,
    Node,
    Notice,
    Paragraph,
    Quote,
    Section,
    Table,
    Text,
    Tree,
)


def everywhere(text):
    blocks = [
        Paragraph(text),
        Bullets([text, ERASED]),
        Quote(Text(text, "quote", note=text)),
        Notice("warn", "Mind", text),
        Facts([("Said", Text(text, "code")), ("State", Text("Active", "badge", "good"))]),
        Table("Lines", ["Line", "Note"], [[text, ERASED]], [3, 1]),
        Chart("Probes", [text, "Other"], {"Before": [0.9, 0.5], "After": [0.1, None]}),
        Chart("Confidence", ["Mon", "Tue"], {"Confidence": [0.9, 0.4]}, "steps"),
        Tree([Node(text, "L2", [Node(text, "L1")])]),
    ]
    return Document("A report", [Section("All", blocks)], Notice("good", "Fine", "It holds."))


def pages(document):
    content = pdf.render(document, issuer="Acme", reference="IR-7", footer="SHA-256 abc")
    return [page.extract_text() for page in PdfReader(io.BytesIO(content)).pages]


def printed(text):
    return pages(Document("A report", [Section("", [Paragraph(text)])]))[0]


@pytest.fixture
def no_system_fonts(monkeypatch):
    monkeypatch.setattr(pdf, "_fonts", lambda: typst.Fonts(include_system_fonts=False))


def test_every_page_carries_the_issuer_the_reference_the_hash_and_its_number():
    found = pages(Document("A report", [Section("Long", [Table("T", ["Line"], [["A line"]] * 60)])]))
    assert len(found) == 2
    for number, page in enumerate(found, 1):
        assert all(part in page for part in ("Acme", "IR-7", "SHA-256 abc", f"Page {number} of 2"))


def test_markup_in_text_is_printed_and_not_run():
    text = '#panic("x") *b* $1$ <l> @r ] `c` // d'
    assert text in printed(text)


def test_a_script_with_no_font_is_spelled_out_and_the_pdf_says_so(no_system_fonts):
    page = printed("Renée Ольга 糖尿")
    assert "Renée Ольга [U+7CD6][U+5C3F]" in page
    assert "could not be set" in page


def test_an_override_cannot_reverse_the_text_around_it():
    page = printed("dose \u202e05 mg")
    assert "dose [U+202E]05 mg" in page
    assert "could not be set" not in page


def test_long_right_to_left_text_with_few_fonts_is_still_printed():
    assert "A report" in printed(" ".join(map(chr, range(0x5C2, 0x839, 7))))


def test_text_that_crashes_the_typesetter_is_spelled_out(monkeypatch):
    class PanicException(BaseException):
        pass

    def fragile(source, *, compile=typst.compile, **options):
        if "Жук" in options["sys_inputs"]["data"]:
            raise PanicException
        return compile(source, **options)

    monkeypatch.setattr(typst, "compile", fragile)
    assert "Renée [U+0416][U+0443][U+043A]" in printed("Renée Жук")


@settings(max_examples=25)
@given(st.text(max_size=40))
def test_any_text_can_stand_in_any_block(text):
    assert "A report" in pages(everywhere(text))[0]
