"""RFC 3161 time-stamps: an outside authority's word that some bytes existed at some time."""

from collections.abc import Callable
from datetime import datetime
from hashlib import sha256

import rfc3161_client as rfc3161
from cryptography import x509

from ledger.proofs.errors import ProofError


def request_stamp(message: bytes, send: Callable[[bytes], bytes]) -> bytes:
    """Asks an authority, through `send`, to stamp the message's SHA-256, and returns its DER response."""
    request = rfc3161.TimestampRequestBuilder(message, rfc3161.HashAlgorithm.SHA256).build()
    stamp = send(request.as_bytes())
    if _decode(stamp, message).tst_info.nonce != request.nonce:
        raise ProofError("the time-stamp answers another request")
    return stamp


def check_stamp(stamp: bytes, message: bytes, authority_pem: bytes | None) -> datetime:
    """The stamp's time. Only with the authority's root certificates is it checked who issued the stamp."""
    response = _decode(stamp, message)
    if authority_pem is not None:
        try:
            roots = x509.load_pem_x509_certificates(authority_pem)
        except ValueError:
            raise ProofError("the time-stamp authority's certificate is not a PEM file") from None
        try:
            rfc3161.VerifierBuilder(roots=roots).build().verify_message(response, message)
        except (rfc3161.VerificationError, ValueError):
            raise ProofError("the time-stamp is not signed by this authority") from None
    return response.tst_info.gen_time


def _decode(stamp: bytes, message: bytes) -> rfc3161.TimeStampResponse:
    try:
        response = rfc3161.decode_timestamp_response(stamp)
        stamped = response.tst_info.message_imprint.message
    except ValueError:
        raise ProofError("the time-stamp is not a granted RFC 3161 response") from None
    if stamped != sha256(message).digest():
        raise ProofError("the time-stamp is for another checkpoint")
    return response
