"""Routes, tasks, places and models register on import, so a module that is left out would fail silently."""

import importlib
import pkgutil
import sys
from types import ModuleType


def import_submodules(package: str) -> list[ModuleType]:
    found = pkgutil.iter_modules(sys.modules[package].__path__)
    return [importlib.import_module(f"{package}.{module.name}") for module in found]
