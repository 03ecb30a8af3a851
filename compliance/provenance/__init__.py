"""One memory's evidence, gathered and worded once for its page, for a review and for the review's report."""
