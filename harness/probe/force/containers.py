"""Up to 2.18, renders a large list or dict once for each set of values that it reads.

These releases render every template in a variable whenever any part of it is read. A table of a
hundred downloads is thus rendered whole for each `downloads.etcd.url`. Here later reads get a copy
of the first result, and only the part that was read is rendered again, for the trace.
"""

from __future__ import annotations

import contextlib
import functools
import re
from typing import Any, NamedTuple

from .. import record
from ..accelerate import fingerprints, readings
from ..accelerate.copies import copied
from ..accelerate.fingerprints import Sources
from ..observe import renders
from ..patching import around, optional_module, templating_engine
from ..shapes import kind_of

# A container with fewer templates is cheap, and is traced whole each time.
_FEWEST_RENDERS = 40
_MOST_RESULTS = 8
_BY_CHANCE = re.compile(r"random|shuffle|password_hash|now\(|strftime|vault")


class _Result(NamedTuple):
    value: Any
    reading: readings.Reading
    fingerprints: dict[readings.Source, str]
    warnings: dict[Any, Any]
    made_up_lookups: list[dict[str, Any]]


_results: dict[tuple[Any, ...], list[_Result]] = {}
# For each template under way, the variables that it got ready-made, each with how to render a part.
_ready_made: dict[renders.Render, dict[str, tuple[Any, Any]]] = {}


def install() -> None:
    if not templating_engine():
        around(optional_module("ansible.template.vars").AnsibleJ2Vars, "__getitem__")(_read)
        renders.end_listeners.append(_trace_parts_read)


def _read(original: Any, names: Any, name: str) -> Any:
    templar = names._templar
    variables = templar._available_variables
    stored = variables.get(name)
    if not isinstance(stored, (dict, list)) or name in ("vars", "hostvars") or not renders.stack:
        return original(names, name)
    local_names = names.maps[0] if hasattr(names, "maps") else names._locals
    if name in local_names or renders.stack[-1].other_host:
        return original(names, name)
    environment = vars(templar).get("_environment") or templar.environment
    key = (fingerprints.of_value(stored), type(environment), environment.variable_start_string)
    sources = Sources(variables)
    for result in _results.get(key, ()):
        if all(sources.fingerprint(source) == was for source, was in result.fingerprints.items()):
            _ready_made.setdefault(renders.stack[-1], {})[name] = stored, templar.template
            return _repeat(result)
    return _render_and_keep(functools.partial(original, names, name), key, sources)


def _repeat(result: _Result) -> Any:
    seen = renders.stack[-1].task
    readings.current().include(result.reading)
    seen.warnings.update(result.warnings)
    here = {"render": renders.stack[-1].index, "attempt": renders.stack[-1].event["attempt"]}
    seen.made_up_lookups += ({**lookup, **here} for lookup in result.made_up_lookups)
    return copied(result.value)


def _render_and_keep(render: Any, key: tuple[Any, ...], sources: Sources) -> Any:
    seen = renders.stack[-1].task
    first_render, first_lookup = len(seen.renders), len(seen.made_up_lookups)
    with readings.taken() as reading, seen.noticing_warnings() as warnings:
        value = render()
    texts = [event["text"] for event in seen.renders[first_render:]]
    if reading.is_open_ended or kind_of(value) not in ("dict", "list"):
        return value
    # The trace must have had all its templates once, to know which of its texts are secrets.
    is_traced = seen.scope is not None and len(seen.renders) < record.MOST_RENDERS
    is_costly = len(texts) >= _FEWEST_RENDERS and not any(map(_BY_CHANCE.search, texts))
    if not (reading.sources or reading.rendered or texts) or (is_traced and is_costly):
        result = _Result(
            copied(value),
            reading,
            {source: sources.fingerprint(source) for source in reading.sources},
            warnings,
            seen.made_up_lookups[first_lookup:],
        )
        _results[key] = [result, *_results.get(key, ())][:_MOST_RESULTS]
    return value


def _trace_parts_read(render: renders.Render, _result: Any) -> None:
    """So that the trace still leads from a value to the template that made it."""
    ready_made = _ready_made.pop(render, None)
    if not ready_made or render.index is None:
        return
    renders.stack.append(render)
    render.in_jinja = True
    try:
        for read in list(render.reads._reads.values()):
            if read.name in ready_made and read.path and not read.descended and not read.host:
                stored, render_part = ready_made[read.name]
                with contextlib.suppress(Exception):
                    render_part(_part_at(stored, read.path))
    finally:
        render.in_jinja = False
        renders.stack.pop()


def _part_at(stored: Any, path: tuple[Any, ...]) -> Any:
    """As far down the path as is written out. Below that, a template gives the rest."""
    for step in path:
        if kind_of(stored) not in ("dict", "list"):
            break
        stored = stored[step]
    return stored
