"""`python -m graftc` is the command."""

from ._scripts import graftc

graftc()
