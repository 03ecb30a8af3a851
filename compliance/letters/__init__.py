"""What is sent to the person, in plain language. A letter gives no legal advice, and claims no more than the report."""
