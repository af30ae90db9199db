"""Hides secrets in text. `trace/secret_values.py` says which values of a run are secret."""

from harness.secrets.credentials import credentials_in
from harness.secrets.known import Secrets
from harness.secrets.names import (
    CHECKSUM_KEYS,
    MASK,
    could_be_secret,
    has_sensitive_name,
    is_sensitive_name,
    is_sensitive_path,
    mask_checksums,
)
from harness.secrets.search import COMMON_WORD, SHORTEST_SOUGHT

__all__ = [
    "CHECKSUM_KEYS",
    "COMMON_WORD",
    "MASK",
    "SHORTEST_SOUGHT",
    "Secrets",
    "could_be_secret",
    "credentials_in",
    "has_sensitive_name",
    "is_sensitive_name",
    "is_sensitive_path",
    "mask_checksums",
]
