"""Measures the harness against stock `ansible-playbook`. See docs/performance.md."""
