"""The part of the harness that runs inside the target Ansible.

It uses the standard library and Ansible only, runs on Python 3.7, and imports itself by relative
names, because `launch.py` loads it without the `harness` package around it. Differences between
releases are settled here, hook by hook, by looking for the feature.
"""
