"""Rows here are only ever appended or overwritten at the same length.

SQLite then never moves a row between pages, which could leave an old copy in a page's free space.
"""

from django.db import models

from ledger import ids


class VaultKey(models.Model):
    """The wrapped key of one record; zeros once destroyed."""

    record = models.CharField(max_length=ids.LENGTH)
    tenant_id = models.BigIntegerField()
    subject = models.CharField(max_length=ids.LENGTH, blank=True)
    wrapped = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["record"], name="one_key_per_record")]
        indexes = [models.Index(fields=["subject"], name="key_by_subject")]


class VaultName(models.Model):
    """Leads from a caller's subject id to its opaque reference; zeros once the subject is erased.

    `wrapped` is a keyed digest of the id. Index pages do move, so only `bucket`, 16 bits of it, is indexed.
    """

    subject = models.CharField(max_length=ids.LENGTH)
    tenant_id = models.BigIntegerField()
    bucket = models.CharField(max_length=4)
    wrapped = models.BinaryField()

    class Meta:
        indexes = [
            models.Index(fields=["tenant_id", "bucket"], name="name_by_bucket"),
            models.Index(fields=["subject"], name="name_by_subject"),
        ]
