import secrets
from contextlib import contextmanager
from urllib.parse import urlsplit

import psycopg

VARIABLES = ("DATABASE_URL", "VAULT_DATABASE_URL")


def database_variables(server):
    """Addresses for a main database and a vault that nobody else uses."""
    stem = f"test_{secrets.token_hex(5)}"
    return {name: urlsplit(server)._replace(path=f"/{stem}_{name.lower()}").geturl() for name in VARIABLES}


@contextmanager
def databases(server, variables):
    names = [urlsplit(variables[name]).path[1:] for name in VARIABLES]
    with psycopg.connect(server, autocommit=True) as connection:
        for name in names:
            connection.execute(f"CREATE DATABASE {name}")
    try:
        yield
    finally:
        with psycopg.connect(server, autocommit=True) as connection:
            for name in names:
                connection.execute(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")
