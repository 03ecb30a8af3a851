"""Reports: sealed JSON, the document that words it, and its page, PDF and evidence bundle."""
