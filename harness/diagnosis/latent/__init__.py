"""Faults that wait: where a project contradicts itself in code that no run has failed in yet.

It works on the trace of a forced run, in which real Ansible has evaluated every expression.

| Module | Finds |
|---|---|
| `route`, `waypoint`, `references` | One host's tasks, the way to each, and what it reads |
| `expressions`, `results`, `switches`, `worlds`, `triggers` | Values that lead a run to a place |
| `failed_try`, `malformed`, `breakages` | Expressions that failed when they were forced |
| `absences` | Variables and results that some way to their use does not set |
| `spelling`, `members` | Names that nothing defines, which are inputs or misspellings; wrong keys |
| `optional` | Inputs and keys that one line can do without, and another cannot |
| `loops` | Items that lack a key by the form of their loop; guards that come too late |
| `declarations` | Defaults and inventory variables that disagree with what a role declares |

`finders` gives the `Hazard`s of them all. `workflows/check` puts each to an ordinary run.
"""

# Each rule's usual severity, and what it means.
RULES = {
    "template-syntax": ("error", "A template or a condition is no valid Jinja."),
    "unknown-plugin": ("error", "Ansible has no filter, test or lookup of this name."),
    "undefined-name": ("error", "Nothing defines a name, and more shows that another was meant."),
    "missing-key": ("error", "A mapping of the project's own never has this key."),
    "wrong-type": ("error", "A value's type does not fit its use."),
    "failing-expression": ("error", "Ansible fails here on the project's own values."),
    "skipped-result": ("error", "A result is read where its task may have been skipped."),
    "maybe-undefined": ("error", "A variable is read where some path or system does not set it."),
    "optional-input": ("error", "An input is optional in one place, and required in another."),
    "unread-variable": ("warning", "Nothing reads a variable, and a default has nearly its name."),
    "default-against-spec": ("warning", "A default contradicts the role's argument spec."),
}
