from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ledger.proofs.checkpoints import check_proof, open_checkpoint, write_proof
from ledger.proofs.errors import ProofError
from ledger.proofs.notes import Signer, VerifierKey, open_note


@pytest.fixture(scope="module")
def ledger(small_ledger):
    return small_ledger(["{}"] * 5)


def test_the_example_in_the_signed_note_specification_opens():
    key = "example.com/foo+530d903a+AekyeRrm56hApGFkyQR4ZCbV54Id2LKaANYcrnKv3U2k"
    note = (
        "This is an example message.\n\n— example.com/foo Uw2QOkn8srV1yJGh2VYRlL1Tnagv1YEq6TfXppzi2ON"
        "ncAlTgK7Ztg1ERYNZXsYjOBH3mFXmRKuwHjG1Yu72IneyaQM=\n"
    )
    text, signer = open_note(note.encode(), [VerifierKey.parse(key)], "the note")
    assert (text, str(signer)) == ("This is an example message.\n", key)


def test_a_witness_signature_is_ignored(ledger):
    cosigned = ledger.checkpoint.note + Signer("witness.example", bytes(32)).sign("x\n").removeprefix(
        b"x\n\n"
    )
    assert open_checkpoint(cosigned, [ledger.signer.key]).root == ledger.checkpoint.root


def test_another_key_is_refused(ledger):
    with pytest.raises(ProofError, match="not signed by this key"):
        open_checkpoint(ledger.checkpoint.note, [ledger.other_signer.key])


def test_a_checkpoint_of_another_ledger_is_refused(ledger):
    note = ledger.signer.sign(f"mnemosyne/bank\n5\n{'A' * 43}=\n")
    with pytest.raises(ProofError, match="another ledger"):
        open_checkpoint(note, [ledger.signer.key])


@settings(derandomize=True, max_examples=300, deadline=None)
@given(where=st.integers(0), length=st.integers(0, 4), junk=st.binary(max_size=4))
def test_damaged_checkpoints_proofs_and_keys_are_refused_and_never_crash(ledger, damage, where, length, junk):
    note, key = ledger.checkpoint.note, ledger.signer.key
    if (bad := damage(note, where, length, junk)) != note:
        with pytest.raises(ProofError):
            open_checkpoint(bad, [key])
    proof = write_proof(3, ledger.proof(3), ledger.checkpoint)
    check_proof(proof, 3, ledger.entries[3].leaf, ledger.checkpoint)
    if (bad := damage(proof, where, length, junk)) != proof:
        with pytest.raises(ProofError):
            check_proof(bad, 3, ledger.entries[3].leaf, ledger.checkpoint)
    with suppress(ProofError):
        typed = damage(str(key).encode(), where, length, junk).decode(errors="surrogateescape")
        assert VerifierKey.parse(typed) == key
