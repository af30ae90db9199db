"""The words that a project shows to anyone who reads it.

A `no_log` task handles ordinary texts beside its secret, such as a group's name or a folder:

    - shell: tar cz -C {{ cert_dir }} {{ component }} | seal {{ phrase }}
      no_log: true

To hide `etcd` and `/etc/ssl` everywhere would spoil the report and protect nothing. A text is in
plain sight if it is put together from names (of files, hosts, groups and keys) and from the plain
words of written paths and of tasks that have no `no_log`. So is a version. Being a variable's value
does not count, since that is where passwords are written.
"""

import re
from collections.abc import Iterator
from functools import cached_property

from harness.trace.events import TaskRun
from harness.trace.model import Trace

_WORD = re.compile(r"[^-_./]+")
_VERSION = re.compile(r"v?\d{1,2}(\.\d{1,3}){1,2}")
_KEY = re.compile(r"(?<![^\s{,])([A-Za-z_][\w.-]*+)(?::\s|=)")
_PLAIN_PATH = re.compile(r"(?<![\w:/.+-])(?:/[a-z._-]++)+/?(?![\w+/=])")
_PLAIN_WORD = re.compile(r"(?<![^\W_])[a-z]+(?![^\W_])")
# Their arguments are the values of variables.
_SETTERS = frozenset({"set_fact", "add_host", "set_stats"})


class PlainSight:
    def __init__(self, trace: Trace) -> None:
        self._trace = trace

    def __contains__(self, text: str) -> bool:
        return bool(_VERSION.fullmatch(text)) or self._words.issuperset(words_in(text))

    @cached_property
    def _words(self) -> set[str]:
        # A forced run has yet to be given the tasks that earlier ones evaluated for it.
        return set().union(*map(_words_of, (self._trace, *self._trace.repeated)))


def words_in(text: str) -> list[str]:
    return _WORD.findall(text)


def _words_of(trace: Trace) -> set[str]:
    if PlainSight not in trace.derived:
        texts = {*_inventory_names(trace), *_texts_of_files(trace), *_words_of_tasks(trace)}
        trace.derived[PlainSight] = {word for text in texts for word in words_in(text)}
    words: set[str] = trace.derived[PlainSight]
    return words


def _inventory_names(trace: Trace) -> Iterator[str]:
    yield from (task.host for task in trace.tasks)
    for play in trace.plays:
        yield from play.inventory_names


def _texts_of_files(trace: Trace) -> Iterator[str]:
    variables = {variable for task in trace.tasks for variable in task.variables}
    origins = [task.origin for task in trace.tasks]
    origins += (layer.origin for variable in variables for layer in variable.layers)
    for path in {origin.file for origin in origins if origin}:
        text = trace.sources.file(path).text
        yield from (path, *_KEY.findall(text), *_PLAIN_PATH.findall(text))


def _words_of_tasks(trace: Trace) -> Iterator[str]:
    hushed = {task.origin for task in trace.tasks if task.no_log}
    texts = {
        (task.origin.file, text)
        for task in trace.tasks
        if task.origin and task.origin not in hushed
        for text in _code_of(task)
    }
    for path, text in texts:
        # A name or a condition may have been rendered by now, with a secret in it.
        if text in trace.sources.file(path).text:
            yield from _PLAIN_WORD.findall(text)


def _code_of(task: TaskRun) -> Iterator[str]:
    yield task.name
    yield from (render.text for render in task.renders if render.purpose == "condition")
    if task.short_action not in _SETTERS:
        yield from (leaf.text or "" for leaf in task.raw_args.leaves())
