import hmac

from hypothesis import example, given
from hypothesis import strategies as st

from ledger.proofs.hashing import commitment


@given(salt=st.binary(max_size=100), payload=st.binary(max_size=200))
@example(bytes(range(64)), b"")
@example(bytes(range(65)), b"")
def test_a_commitment_is_hmac_sha256(salt, payload):
    assert commitment(salt, payload) == hmac.digest(salt, payload, "sha256").hex()
