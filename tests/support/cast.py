"""The people and keys of one tenant."""

from functools import cached_property

from django.test import Client

from ledger import apikeys, tenants
from ledger.actors import Actor
from memory import retaining
from memory.statements import NewMemory

PASSWORD = "a test phrase, long enough"


class Api(Client):
    def __init__(self, key, secret):
        super().__init__(headers={"Authorization": f"Bearer {secret}"})
        self.key, self.secret = key, secret
        self.actor = Actor(key.id, key.tenant_id, key.role, key.text_granted)

    def post(self, path, data=None, content_type="application/json", **extra):
        return super().post(path, {} if data is None else data, content_type=content_type, **extra)

    def call(self, path, /, **body):
        """POST to /v1/`path`, expect success, and return the answer."""
        return _json(self.post(f"/v1/{path}", body))

    def read(self, path):
        return _json(self.get(f"/v1/{path}"))


def _json(response):
    assert response.status_code == 200, response.content
    return response.json()


class Cast:
    def __init__(self, name):
        self.tenant = tenants.create_tenant(name)
        self.system = Actor.system(self.tenant.pk)

    def user(self, name, role, **fields):
        email = f"{name}@{self.tenant.name}.example"
        return tenants.create_user(
            email, role, actor=self.system, password=PASSWORD, name=name.title(), **fields
        )

    def key(self, role, **options):
        return Api(*apikeys.create(role, actor=self.system, **options))

    def pages(self, user=None):
        """A client that is signed in, as the officer unless told otherwise."""
        client = Client()
        client.force_login(user or self.officer)
        return client

    def retain(self, subject, *texts, **fields):
        return retaining.retain(
            [NewMemory(subject, text, **fields) for text in texts], actor=self.agent.actor
        )

    admin = cached_property(lambda self: self.user("ada", "admin"))
    officer = cached_property(lambda self: self.user("olga", "officer"))
    colleague = cached_property(lambda self: self.user("colm", "officer"))
    auditor = cached_property(lambda self: self.user("audrey", "auditor"))
    api = cached_property(lambda self: self.key("officer"))
    agent = cached_property(lambda self: self.key("integrator"))
