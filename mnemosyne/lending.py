"""Lends each request the database connections that were used last.

Granian's threads take turns and end when idle. With connections of their own, each would connect anew, prepare
its statements again, and find SQLite's page cache emptied by the others' writes.
"""

from contextlib import suppress

from django.db import connections
from django.db.backends.base.base import BaseDatabaseWrapper

_idle: list[list[BaseDatabaseWrapper]] = []


def lend(**signal: object) -> None:
    with suppress(IndexError):  # with none to spare, Django makes them when they are needed
        for connection in _idle.pop():
            connections[connection.alias] = connection


def take_back(**signal: object) -> None:
    lent = list(connections.all())
    for connection in lent:
        connection.close_if_unusable_or_obsolete()
        if not connection.allow_thread_sharing:
            connection.inc_thread_sharing()
        del connections[connection.alias]
    _idle.append(lent)
