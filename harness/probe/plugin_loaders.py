"""What hooks need to know of Ansible's plugin loaders, alike in every release."""

from __future__ import annotations

from typing import Any


def kind_loaded_by(loader: Any) -> str:
    """Such as `action` or `filter`."""
    return str(loader.package.rpartition(".")[2])


def scope_of_task(task: Any) -> dict[str, Any]:
    """The keywords that make a loader search a task's collections. Early releases take none."""
    if getattr(task, "collections", None):
        return {"collection_list": task.collections}
    return {}


def scope_in(keywords: dict[str, Any]) -> dict[str, Any]:
    """The same, from the keywords of another search."""
    return {key: value for key, value in keywords.items() if key == "collection_list"}
