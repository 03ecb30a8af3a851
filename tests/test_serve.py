import os
import socket

import psutil
import pytest

from tests.support.stack import Stack, eventually

PRODUCTION = {
    "DATABASE_URL": "postgres://127.0.0.1:1/main",
    "VAULT_DATABASE_URL": "postgres://127.0.0.1:1/vault",
    "CELERY_BROKER_URL": "redis://127.0.0.1:1/0",
}


def refusal(stack, *arguments):
    done = stack.run(*arguments, check=False)
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    return done.stderr


def test_serve_replaces_a_killed_process_and_leaves_none_behind(own_stack):
    server = psutil.Process(own_stack.start().process.pid)
    assert "Another `mnemosyne serve`" in refusal(own_stack, "serve")
    everyone = server.children(recursive=True)
    web = next(child for child in server.children() if "granian" in " ".join(child.cmdline()))
    web.kill()
    eventually(lambda: len({child.pid for child in server.children()} - {each.pid for each in everyone}) == 1)
    everyone += server.children(recursive=True)
    own_stack.stop()
    assert own_stack.process.returncode == 0
    assert not [each for each in everyone if each.is_running() and each.status() != psutil.STATUS_ZOMBIE]


def test_serve_refuses_a_port_that_is_in_use(tmp_path):
    with Stack(tmp_path) as stack, socket.create_server(("127.0.0.1", stack.port)):
        assert "Choose another with --port" in refusal(stack, "serve", "--port", stack.port)


def test_a_vault_is_never_given_a_new_keyring(tmp_path):
    with Stack(tmp_path) as stack:
        stack.api()
        keyring = stack.data / "secrets" / "keyring.json"
        assert os.stat(keyring).st_mode & 0o077 == 0
        assert "already" in refusal(stack, "init")
        keyring.unlink()
        assert "opens only with its keyring" in refusal(stack, "check")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"MNEMOSYNE_KEYRING": "absent.json"}, "secrets are missing"),
        ({"VAULT_DATABASE_URL": ""}, "needs VAULT_DATABASE_URL"),
        ({"VAULT_DATABASE_URL": "postgres://other@127.0.0.1:1/main"}, "a database of its own"),
    ],
)
def test_production_refuses_to_start_unsafely(tmp_path, change, cause):
    with Stack(tmp_path, env=PRODUCTION) as stack:
        stack.run("init")
        stack.env |= change
        assert cause in refusal(stack, "run", "web")


def test_the_deployment_check_is_clean_and_no_migration_is_missing(tmp_path):
    with Stack(tmp_path) as stack:
        assert "No changes" in stack.run("makemigrations", "--check", "--dry-run").stdout
        stack.env |= PRODUCTION
        assert "no issues (0 silenced)" in stack.run("check", "--deploy", "--fail-level", "WARNING").stdout


def test_a_command_asks_for_migrate_when_production_lacks_its_tables(own_stack):
    if not own_stack.server:
        pytest.skip("an embedded folder migrates itself")
    assert "Run `mnemosyne migrate`" in refusal(
        own_stack, "apikey", "create", "--tenant", "a", "--role", "officer"
    )
