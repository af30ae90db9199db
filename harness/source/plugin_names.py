"""The names of modules, filters, lookups and roles, which may begin with their collection's."""

GATHERING = ("setup", "gather_facts")
# With these a project stops a run that it does not want.
OBJECTING = ("assert", "fail")


def short_name(name: str) -> str:
    """The name without its collection: `copy` for `ansible.builtin.copy`."""
    return name.rpartition(".")[2]
