"""The only code that edits the user's files. It runs nothing: a workflow tries what it offers.

| Module | Job |
|---|---|
| `remedies`, `surprises` | Carry out what a finding asks for |
| `proposals`, `ends` | Offer all else for a failure, following each operand back to its source |
| `conversions`, `literals` | Edit the value, at each stop on that way |
| `rewrites`, `names`, `texts`, `keywords`, `plugins` | Edit the code |
| `differences`, `releases`, `removals`, `deprecations` | Offer fixes for an upgrade |
| `harm`, `checks`, `meaning` | Say whether an edit harms a task, weakens a check, or is a choice |
| `other_values` | Gives the other values on which an edit must hold, each at its origin |
"""

from harness.fixes.fix import Fix

__all__ = ["Fix"]
