"""Finds the value that Ansible's own code refused: a task's keyword, an argument spec, a plugin.

That code is not watched, so here the error may have to say which name it is about.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from harness.diagnosis import needs, signatures
from harness.diagnosis.literals import appearance, article
from harness.diagnosis.mismatch import Mismatch, either
from harness.diagnosis.operands import Met
from harness.trace import errors, lineage
from harness.trace.events import Render
from harness.trace.failure import Failure
from harness.trace.lineage import Use
from harness.trace.operation_records import Operand, Operation
from harness.trace.sources import Place
from harness.trace.values import Value, nearest_name

_KEYWORDS = {
    **dict.fromkeys(
        ("retries", "delay", "async_val", "poll", "timeout", "throttle", "port"), "int"
    ),
    **dict.fromkeys(("become", "no_log", "ignore_errors", "run_once", "check_mode"), "bool"),
    **dict.fromkeys(("delegate_to", "become_user", "remote_user", "connection"), "str"),
    **dict.fromkeys(("environment", "module_defaults"), "dict"),
}
# What an argument spec converts to each type. Text counts only if it looks like that type.
_CONVERTIBLE = {
    "int": ("int", "bool"),
    "float": ("float", "int", "bool"),
    "bool": ("bool", "int", "float"),
    "dict": ("dict",),
    "list": ("list", "str", "int", "float", "bool"),
}


def refusals(failure: Failure) -> Iterator[Mismatch]:
    if failure.is_deliberate:
        return
    if failure.broken:
        yield from _unstorable(failure, failure.broken[-1])
    if failure.index is None:
        yield from _loop(failure)
    elif failure.task.short_action == "validate_argument_spec":
        yield from _role_arguments(failure, failure.index)
    elif not failure.broken:
        yield from _keyword(failure)
        yield from _arguments(failure, failure.index)


def _refusal(use: Use, meant: tuple[str, ...], consumer: str, at: Place | None) -> Mismatch:
    symptom = f"{consumer} needs {either(meant)}" if meant else f"{consumer} cannot take that"
    met = Met(use.value or Value("undefined"), use)
    return Mismatch(met, meant, consumer, at, use.task, symptom)


def _loop_keyword(loop: Use) -> str:
    return f"`with_{loop.task.loop_with}`" if loop.task.loop_with else "`loop`"


def _loop(failure: Failure) -> Iterator[Mismatch]:
    loop, lookup = lineage.loop_of(failure.trace, failure.task), failure.task.loop_with
    need = signatures.LOOKUPS.get(lookup, (None,))[0] if lookup else signatures.LIST
    if lookup in ("subelements", "nested", "together") and loop.value and loop.value.members:
        loop = loop.at(0)
    if need and loop.value and need.refuses(loop.value):
        yield _unbraced(_refusal(loop, need.meant[:1], _loop_keyword(loop), loop.place))
    elif lookup == "subelements" and loop.path and loop.value:
        # The filter of the same name needs the same.
        key = lineage.loop_of(failure.trace, failure.task).at(1).value
        operands = [Operand(loop.value), Operand(key or Value("str"))]
        for misfit in needs.misfits(Operation("filter", lookup, operands, 1)):
            found = _refusal(loop.at(*misfit.path), misfit.meant, _loop_keyword(loop), loop.place)
            yield replace(found, key=misfit.key)


def lone_item(item: Use, mismatch: Mismatch) -> Mismatch | None:
    """The loop had one thing where it should have had its members, and so that is the item."""
    loop, task = lineage.loop_of(item.trace, item.task), item.task
    keyword = _loop_keyword(loop)
    symptom = f"{keyword} takes all of it for one item, and {mismatch.symptom}"
    found = Mismatch(mismatch.met, ("list",), keyword, loop.place, task, symptom, key=mismatch.key)
    if loop.value and loop.value.kind == "str":
        return _unbraced(replace(found, met=Met(loop.value, loop)))
    if item.production and item.production.render.purpose == "loop" and not item.production.rest:
        advice = f"write the template straight after {keyword}, with no `- ` before it"
        is_list = mismatch.met.value.kind == "list"
        return replace(found, meant=mismatch.meant, advice=advice) if is_list else None
    return None


def _unbraced(mismatch: Mismatch) -> Mismatch:
    """A loop over a variable's bare name."""
    written = mismatch.task.loop
    if written is None or not re.fullmatch(r"[A-Za-z_]\w*(\.\w+)*", written.text or ""):
        return mismatch
    advice = f'if it names a variable, write "{{{{ {written.text} }}}}"'
    return replace(mismatch, advice=advice)


def _unstorable(failure: Failure, render: Render) -> Iterator[Mismatch]:
    """From 2.19 a template may not give a range, or any other collection that is no list."""
    if render.expression is None or render.expression.kind not in signatures.UNLISTED:
        return
    for use in failure.dependencies:
        if use.production and use.production.render is render:
            yield _refusal(use, ("list",), f"Ansible {failure.trace.ansible}", use.place)
            return


def _keyword(failure: Failure) -> Iterator[Mismatch]:
    """A keyword is checked as soon as it is rendered, so the last template is the keyword's."""
    named = [name for name in errors.names_in(failure.message) if name in _KEYWORDS]
    attempt, trace = failure.attempt, failure.trace
    if not named or not failure.renders or attempt is None or attempt.plugin_args:
        return
    render, meant = failure.renders[-1], (_KEYWORDS[named[0]],)
    use = render.result and lineage.source_of(trace, failure.task, render, (), render.result)
    if use and use.value and use.value.kind not in meant:
        yield _refusal(use, meant, f"`{named[0]}`", trace.sources.of_text(render.origin))


def _role_arguments(failure: Failure, index: int) -> Iterator[Mismatch]:
    trace, task = failure.trace, failure.task
    spec = task.raw_args.at("argument_spec")
    for name, option in (spec.members or {}).items() if spec else ():
        use = Use(trace, task, index, str(name))
        if task.variable(use.name) is None:
            use = lineage.argument(trace, task, index, "provided_arguments", name)
        for refused, kind in _against_option(use, option):
            named = nearest_name(refused.name, *refused.path)
            if task.no_log or f"'{named}'" in failure.message:
                found = _refusal(refused, (kind,), "the role", None)
                keys = option.at("options") if not refused.path else None
                yield replace(found, key=next(iter(keys.members or ()), None) if keys else None)


def _against_option(use: Use, option: Value, keyword: str = "type") -> Iterator[tuple[Use, str]]:
    value, declared = use.value, option.at(keyword)
    kind = declared.text if declared else None
    if value is None or kind not in _CONVERTIBLE or value.is_template:
        return
    apparent = appearance(value)
    if value.kind not in _CONVERTIBLE[kind] and not (apparent and apparent[0] == kind):
        yield use, kind
    elif value.kind == "list" and keyword == "type":
        for step in value.members or ():
            yield from _against_option(use.at(step), option, "elements")
    elif value.kind == "dict" and (options := option.at("options")):
        for name, inner in (options.members or {}).items():
            yield from _against_option(use.at(name), inner)


def _arguments(failure: Failure, index: int) -> Iterator[Mismatch]:
    """An argument that a module's spec could not convert, or that a built-in action crashed on."""
    trace, task, crash = failure.trace, failure.task, failure.crash
    whole = [lineage.argument(trace, task, index, name) for name in task.raw_args.members or ()]
    if refused := errors.refused_argument(failure.message):
        name, kind, is_member = refused
        option = Value("dict", members={"type": Value("str", text=kind)})
        inside = (use.at(*path) for use in whole if use.value for path, _ in use.value.walk())
        for use in inside:
            if (use.name, *use.path)[-1] != name or use.value is None:
                continue
            for each in map(use.at, use.value.members or ()) if is_member else [use]:
                if any(_against_option(each, option)):
                    yield _refusal(each, (kind,), f"the option `{name}`", use.place)
                    return
    elif crash and not crash.in_users_code and crash.exception in ("TypeError", "AttributeError"):
        named, held = errors.kinds_in(crash.message) - {"str"}, crash.locals.values()
        found = [
            (use, value)
            for use in whole
            if (value := use.value) and value.kind in named and any(map(value.same_as, held))
        ]
        for use, value in found if len(found) == 1 else ():
            consumer = f"`{task.short_action}`"
            symptom = f"{consumer} cannot take {article(value.kind)} for `{use.name}`"
            meant = ("dict",) if "dict" in named - {value.kind} else ("str",)
            yield Mismatch(Met(value, use), meant, consumer, use.place, task, symptom)
