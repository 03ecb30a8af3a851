from django.db import models

from ledger import ids
from ledger.actions import Action
from ledger.models.sealed import Sealed
from ledger.models.tenants import Tenant

NO_BUCKET = "----"


class Import(models.Model):
    """One file's way in. It holds counts only; the rows wait in `Upload`s."""

    class State(models.TextChoices):
        READING = "reading", "Being read"
        PENDING = "pending", "Waiting for you"
        RUNNING = "running", "Importing"
        DONE = "done", "Imported"
        DISCARDED = "discarded"
        EXPIRED = "expired"

    class Format(models.TextChoices):
        JSONL = "jsonl", "JSON Lines"
        CSV = "csv", "CSV"
        MNEMOSYNE_OS = "mnemosyne-os", "mnemosyne-os export"

    id = models.CharField(primary_key=True, max_length=ids.LENGTH)
    tenant = models.ForeignKey(Tenant, models.PROTECT, db_index=False, related_name="+")
    actor = models.CharField(max_length=ids.LENGTH)
    format = models.CharField(max_length=12, choices=Format)
    state = models.CharField(max_length=9, choices=State, default=State.READING.value)
    rows = models.IntegerField()
    subjects = models.IntegerField()
    new = models.IntegerField(help_text="The rows that were new when the file was read.")
    imported = models.IntegerField(default=0)
    duplicates = models.IntegerField()
    erased_rows = models.JSONField(help_text="The first numbers of the rows that hold an erased line.")
    since = models.BigIntegerField(help_text="The length of the chain when the file was read.")
    first_id = models.CharField(max_length=ids.LENGTH, help_text="Its memories' ids run from here.")
    last_id = models.CharField(max_length=ids.LENGTH)
    ignored = models.CharField(
        max_length=ids.LENGTH, blank=True, help_text="The note that names unknown columns."
    )
    job = models.CharField(max_length=ids.LENGTH, blank=True)
    created = models.DateTimeField(auto_now_add=True)
    expires = models.DateTimeField(null=True, db_index=True, help_text="Null once nothing sealed is left.")

    class Meta:
        indexes = [models.Index(fields=["tenant", "id"], name="import_by_tenant")]

    def __str__(self) -> str:
        return self.id

    @property
    def has_ended(self) -> bool:
        return self.state in (self.State.DONE, self.State.DISCARDED, self.State.EXPIRED)


class Upload(Sealed):
    """Some of one subject's rows from a file, so that erasing the subject reaches them and no others."""

    PREFIX = "upl"
    FACTS = ("import_id", "number")
    CREATED = Action.FILE_UPLOADED

    import_id = models.CharField(max_length=ids.LENGTH)
    number = models.IntegerField(help_text="The uploads that share a number are imported together.")

    class Meta(Sealed.Meta):
        verbose_name = "pending upload"
        indexes = [*Sealed.Meta.indexes, models.Index(fields=["import_id", "number"])]


class VaultFingerprints(models.Model):
    """Keyed fingerprints of lines that one subject lost together, sealed under the vault key `record`.

    `bucket` is 16 bits of a keyed hash of the subject's id, and is overwritten when the key is destroyed.
    """

    record = models.CharField(max_length=ids.LENGTH)
    tenant_id = models.BigIntegerField()
    subject = models.CharField(max_length=ids.LENGTH)
    bucket = models.CharField(max_length=4)
    count = models.IntegerField()
    expires = models.DateTimeField()
    sealed = models.BinaryField()

    class Meta:
        indexes = [
            models.Index(fields=["tenant_id", "bucket"], name="fingerprints_by_bucket"),
            models.Index(fields=["subject"], name="fingerprints_by_subject"),
            models.Index(fields=["expires"], condition=~models.Q(bucket=NO_BUCKET), name="fingerprints_kept"),
        ]
