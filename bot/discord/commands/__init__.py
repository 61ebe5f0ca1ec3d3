"""Slash commands, message menus and buttons, one feature a file. Importing one declares them."""

from importlib import import_module
from pkgutil import iter_modules

for module in iter_modules(__path__):
    import_module(f"{__name__}.{module.name}")
