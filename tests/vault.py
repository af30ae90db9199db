"""Encrypts text as `ansible-vault` does."""

import textwrap

from ansible.parsing.vault import VaultLib, VaultSecret


class Vault:
    def __init__(self, password):
        self.password = password
        self._vault = VaultLib([("default", VaultSecret(password.encode()))])

    def file(self, text):
        return self._vault.encrypt(text).decode()

    def inline(self, text):
        """The value of a key at the top level of a YAML file."""
        return "!vault |\n" + textwrap.indent(self.file(text), "  ")
