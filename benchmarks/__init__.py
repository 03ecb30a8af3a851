"""`make bench`. Each module has `rows(bench)`, which yields rows of the one table."""
