"""The names of modules, filters, lookups and roles, which may begin with their collection's."""


def short_name(name: str) -> str:
    """The name without its collection: `copy` for `ansible.builtin.copy`."""
    return name.rpartition(".")[2]
