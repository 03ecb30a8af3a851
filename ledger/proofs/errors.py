"""The one way in which a check fails."""


class ProofError(Exception):
    """The evidence does not hold. The message says what failed, in words that an auditor can act on."""
