"""Erasure requests, incident reviews, recipients and reports, with the pages that an officer uses."""
