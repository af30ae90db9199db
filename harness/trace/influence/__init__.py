"""Follows made-up results through a run, to say what a real run might have done otherwise.

A made-up result reaches further than the values that are computed from it. It decides whether a
task runs, and so what that task sets, writes, includes and notifies. One walk through the trace
follows both ways at once:

- `flow.py` is the walk. It asks of each task what decided that it ran, or that it did not.
- `gates.py` answers that for its own loop and conditions, and `alternative.py` for the way to it.
- `values.py` keeps the variables and files that a real run might have left otherwise, and finds
  the made-up result behind a value. `made_up.py` has the record of one.
- `branches.py`, `files.py` and `unloaded.py` read a template's branches, the paths that a task
  reads or writes, and the files that Ansible never got to load.

Where this finds no made-up result, a real run that gets as far does the same.
"""
