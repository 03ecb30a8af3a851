"""Keeps PostgreSQL from planning a tenant's queries by the size that its statistics give that tenant.

It takes a tenant that is newer than the statistics to have one row, and then finds an entry by reading all of
that tenant's. With no statistics of `tenant_id`, it plans alike for every tenant, by the other conditions.
"""

from django.db import connections

SAMPLED = """
SELECT attrelid::regclass::text, format_type(atttypid, atttypmod) FROM pg_attribute
WHERE attname = 'tenant_id' AND attstattarget IS DISTINCT FROM 0 AND attrelid = ANY(%s::text[]::regclass[])
"""


def stop_sampling_tenants(using: str, **signal: object) -> None:
    """After each `migrate`, so that it covers new tables too."""
    connection = connections[using]
    if connection.vendor != "postgresql":
        return
    with connection.cursor() as cursor:
        cursor.execute(SAMPLED, [connection.introspection.django_table_names(only_existing=True)])
        for table, type in cursor.fetchall():
            # Setting the type that a column has rewrites nothing, and discards the statistics taken so far.
            cursor.execute(
                f"ALTER TABLE {table} ALTER tenant_id TYPE {type}, ALTER tenant_id SET STATISTICS 0"
            )
