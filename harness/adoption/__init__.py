"""Sets a role, a collection or a playbook folder up to use the harness."""
