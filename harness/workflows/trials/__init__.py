"""Runs a case again with edits, for every search, and writes the edits that work as a patch."""

from harness.workflows.trials.patch import patch_file, patch_of, secrets_of
from harness.workflows.trials.runner import Stopped, Trials, Variant, check_repeatable

__all__ = [
    "Stopped",
    "Trials",
    "Variant",
    "check_repeatable",
    "patch_file",
    "patch_of",
    "secrets_of",
]
