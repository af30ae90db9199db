ansible_args:
- -e
- '{"limits": {"procs": 64}}'
