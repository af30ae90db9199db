# Collected in place, each case file would start a server of its own. `test_cases.py` runs them.
collect_ignore = ["cases"]
