"""Names the file in `group_vars` or `host_vars` that Ansible cannot use. Its own errors may not."""

from __future__ import annotations

import os
import sys
import traceback
from collections.abc import Mapping
from typing import Any

from ansible.parsing.dataloader import DataLoader

from .. import settings, stream
from ..patching import around, harmless
from ..shapes import kind_of
from .errors import message_of, origin_of_error
from .origins import Origin


def install() -> None:
    @around(DataLoader, "load_from_file")
    def _(original: Any, loader: Any, file_name: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            data = original(loader, file_name, *args, **kwargs)
        except Exception as error:
            _report(os.fsdecode(file_name), message_of(error), origin_of_error(error))
            raise
        if "_vars" in str(file_name) and not isinstance(data, Mapping) and data:
            message = f"it holds a {kind_of(data)}, not `name: value` pairs."
            _report(os.fsdecode(file_name), message, None)
        return data


@harmless
def _report(file: str, message: str, origin: Origin | None) -> None:
    callers = (frame.f_code for frame, _ in traceback.walk_stack(sys._getframe()))
    # `inventory check` has a vars file read on its own as extra vars.
    if any(
        code.co_filename.endswith("host_group_vars.py")
        or (settings.inventory_only and code.co_name == "load_extra_vars")
        for code in callers
    ):
        attempt = {"plugin": "vars", "message": message, "origin": origin}
        stream.emit("unparsed_inventory", source=file, attempts=[attempt])
