"""Someone with full rights on the main database, who knows the hash formula but has no keyring."""

from django.db import connection

from ledger import chain, sql
from ledger.proofs.hashing import entry_hash


class Insider:
    def __init__(self, tenant):
        self.tenant_id = tenant.pk
        if connection.vendor == "postgresql":
            self.run("DROP TRIGGER IF EXISTS ledger_entry_append_only ON ledger_entry")
        else:
            self.run("DROP TRIGGER IF EXISTS ledger_entry_no_update")
            self.run("DROP TRIGGER IF EXISTS ledger_entry_no_delete")

    def run(self, statement, *values):
        with connection.cursor() as cursor:
            cursor.execute(statement, values)

    def entries(self, statement, *values):
        """Runs a statement that ends in a WHERE clause, on this tenant's entries only."""
        self.run(f"{statement} AND tenant_id = {self.tenant_id}", *values)

    def entry(self, position):
        query = (
            f"SELECT {', '.join(chain.Row._fields)} FROM ledger_entry WHERE tenant_id = %s AND position = %s"
        )
        return dict(zip(chain.Row._fields, sql.fetch(query, [self.tenant_id, position])[0], strict=True))

    def edit(self, at, **columns):
        changes = ", ".join(f"{name} = %s" for name in columns)
        self.entries(f"UPDATE ledger_entry SET {changes} WHERE position = %s", *columns.values(), at)

    def rehash(self, position, **columns):
        entry = self.entry(position) | columns
        self.edit(position, **columns, hash=entry_hash(entry["prev"], entry["content"], entry["ts"]))

    def recompute_from(self, position):
        self.rehash(position, ts="2020-01-01T00:00:00.000000Z")
        for later in range(position + 1, chain.head(self.tenant_id)[0]):
            self.rehash(later, prev=self.entry(later - 1)["hash"])

    def cut(self, position):
        self.entries("DELETE FROM ledger_entry WHERE position >= %s", position)

    def shift(self, position, by):
        self.entries("UPDATE ledger_entry SET position = -position - %s WHERE position >= %s", by, position)
        self.entries("UPDATE ledger_entry SET position = -position WHERE position < 0")

    def forge(self, position, action="memory.erased", target="mem_0", **details):
        """A well-formed entry after the one before it, with that one's seal."""
        before, said = self.entry(position - 1), {"action": action, "actor": "system", "target": target}
        content = chain.canonical({"v": 1, **said, **details}).decode()
        hash = entry_hash(before["hash"], content, before["ts"])
        row = before | said | {"position": position, "content": content, "prev": before["hash"], "hash": hash}
        sql.insert("ledger_entry", chain.Row._fields, [tuple(row.values())])
