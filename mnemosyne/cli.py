"""The `mnemosyne` command: every Django command, each of which also takes `--data DIR`."""

import argparse
import os
import sys


def main() -> None:
    if sys.argv[1:2] == ["verify"]:  # an auditor has no data folder and needs no Django
        from ledger.proofs.command import main as verify

        sys.exit(verify(sys.argv[2:]))

    parser = argparse.ArgumentParser(prog="mnemosyne", add_help=False, allow_abbrev=False)
    parser.add_argument("--data")
    known, rest = parser.parse_known_args()
    if known.data:
        os.environ["MNEMOSYNE_DATA"] = known.data
    os.environ["DJANGO_SETTINGS_MODULE"] = "mnemosyne.settings"

    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line

    from mnemosyne import folder

    try:
        if rest == ["init"]:  # settings cannot load until this has run
            print(folder.create_keyring())
        else:
            folder.prepare()
            execute_from_command_line(["mnemosyne", *rest])
    except ImproperlyConfigured as error:
        sys.exit(f"mnemosyne: {error}")
