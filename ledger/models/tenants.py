from django.contrib.auth.base_user import AbstractBaseUser
from django.db import models

from ledger import ids
from ledger.actors import Actor, Role


class Tenant(models.Model):
    ref = models.CharField(max_length=ids.LENGTH, unique=True, editable=False)
    name = models.CharField(max_length=100, unique=True)
    time_zone = models.CharField(max_length=64, default="UTC")
    holiday_calendar = models.CharField(
        max_length=16, blank=True, help_text="A country code, with a region if needed: IE, GB-ENG, US-CA."
    )
    conversation_days = models.PositiveIntegerField(
        null=True, blank=True, help_text="For how many days your own systems keep the raw conversations."
    )
    backup_days = models.PositiveIntegerField(
        null=True, blank=True, help_text="For how many days backups of this system are kept."
    )
    second_approver = models.BooleanField(default=False, help_text="Two people must approve each erasure.")
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name


class User(AbstractBaseUser):
    """An admin runs one tenant. An operator is an admin who also sees the others in the Django admin."""

    ref = models.CharField(max_length=ids.LENGTH, unique=True, editable=False)
    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="users")
    email = models.EmailField(unique=True)
    name = models.CharField(max_length=150, blank=True)
    role = models.CharField(max_length=16, choices=[c for c in Role.choices if c[0] != Role.INTEGRATOR])
    text_granted = models.BooleanField(default=False, help_text="Lets an auditor read personal text.")
    is_operator = models.BooleanField(default=False, help_text="Lets an admin manage every tenant.")
    is_active = models.BooleanField(default=True)

    USERNAME_FIELD = EMAIL_FIELD = "email"

    def __str__(self) -> str:
        return self.name or self.email

    @property
    def actor(self) -> Actor:
        return Actor(self.ref, self.tenant_id, self.role, self.text_granted)

    @property
    def is_staff(self) -> bool:
        return self.role == Role.ADMIN

    def has_perm(self, perm: str, obj: object = None) -> bool:
        return self.is_active and self.is_staff

    has_module_perms = has_perm


class ApiKey(models.Model):
    id = models.CharField(primary_key=True, max_length=ids.LENGTH, editable=False)
    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="keys")
    name = models.CharField(max_length=100, help_text="The system that uses the key.")
    role = models.CharField(max_length=16, choices=[c for c in Role.choices if c[0] != Role.ADMIN])
    text_granted = models.BooleanField(default=False, help_text="Lets an auditor's key read personal text.")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created = models.DateTimeField(auto_now_add=True)
    revoked_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        verbose_name = "API key"

    def __str__(self) -> str:
        return self.name
