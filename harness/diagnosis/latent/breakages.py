"""Expressions that failed when they were forced, and for which the project alone is to blame.

Forcing evaluates code in values that it was never meant for, so most failures say nothing. One
counts if it does not depend on any value, as a syntax error does not, or if the value that failed
is the project's own and a run can get there while it stays as it is. An empty default is a gap for
the user to fill, and a stand-in or a made-up result is no evidence.
"""

from collections.abc import Iterator
from dataclasses import replace

from harness.diagnosis import advice
from harness.diagnosis.finding import Finding, related
from harness.diagnosis.latent import results
from harness.diagnosis.latent.absences import IN_CHECK_MODE_TOO, SKIPPED_RESULT
from harness.diagnosis.latent.failed_try import FailedTry
from harness.diagnosis.latent.hazard import Hazard, Unconfirmed, finding_at
from harness.diagnosis.latent.malformed import (
    FAILING,
    MADE_FROM_ITSELF,
    syntax_error_in,
    unknown_plugin,
    unloadable_tasks,
)
from harness.diagnosis.latent.members import MISSING_KEY
from harness.diagnosis.latent.plugins import is_of_a_collection, missing_plugin
from harness.diagnosis.latent.route import Route
from harness.diagnosis.latent.triggers import Trigger, trigger_for
from harness.diagnosis.latent.vocabulary import Vocabulary, role_of
from harness.diagnosis.latent.waypoint import Condition, Waypoint
from harness.diagnosis.latent.worlds import World
from harness.diagnosis.likeness import is_typo, nearest
from harness.diagnosis.mismatch import Mismatch
from harness.diagnosis.refusals import refused_at
from harness.diagnosis.remedies import Respell
from harness.diagnosis.rules import wrong_type
from harness.shapes.kinds import UNCALLED, article
from harness.source.jinja_reads import mentions_in
from harness.source.plugin_names import GATHERING
from harness.trace.errors import is_about_a_missing_library, summary_of
from harness.trace.events import Render
from harness.trace.lineage import Use
from harness.trace.values import Value, dotted

_LOAD_A_FILE = ("template", "include_vars", "include_tasks")
_MOST_LISTED, _SHORTEST_FACT = 6, 5
_LIKENESS = 0.75


def breakages_on(route: Route, vocabulary: Vocabulary) -> Iterator[Hazard]:
    yield from unloadable_tasks(route)
    for stop in route.examined:
        yield from _unpacked_mappings(stop)
        seen: set[object] = set()
        for evaluation in stop.task.evaluations:
            has_failed = evaluation.fault in ("error", "undefined", "not a bool")
            failure = (evaluation.path, evaluation.error)
            if not has_failed or evaluation.supposes or failure in seen:
                continue
            # Other items of a loop that fail in the same way may get past its condition.
            if hazard := _hazard_of(FailedTry(stop, evaluation, vocabulary)):
                seen.add(failure)
                yield hazard


def _unpacked_mappings(stop: Waypoint) -> Iterator[Hazard]:
    """`for key, value in mapping` fails on any mapping but an empty one, as a default often is."""
    for reference in stop.route.references_at(stop):
        path = reference.mention.path
        layer = stop.written_layer(reference.name) if reference.mention.is_unpacked else None
        value = layer.value.at(*path[1:]) if layer else None
        if value is None or value.kind != "dict" or value.members or stop.may_fail:
            continue
        name = dotted(*path)
        if trigger := trigger_for(stop, (*reference.conditions, Condition(name, True, stop))):
            message = f"`{name}` is a dict, so this loop gets only its keys, and cannot unpack them"
            fields = {"variable": name, "actual_type": "dict", "fix": "loop over its `.items()`"}
            finding = finding_at(stop, reference.place, wrong_type.NAME, message, **fields)
            yield Hazard(finding, stop, trigger, "stands", absent=reference.name)


def _hazard_of(tried: FailedTry) -> Hazard | None:
    if finding := syntax_error_in(tried):
        return tried.unconditional(finding)
    if plugin := missing_plugin(tried.task, tried.evaluation):
        return None if is_of_a_collection(plugin) else unknown_plugin(tried, plugin)
    if tried.stop.may_fail or tried.may_rest_on_a_stand_in():
        return None
    if render := _recursive_render(tried):
        return _of_recursion(tried, render)
    outputs = [use for use in tried.uses if _is_an_output(use)]
    if outputs and _is_about_blanks(tried):
        return _in_check_mode(tried, outputs[0])
    if tried.site is None:
        return _of_other_error(tried)
    if tried.site.operation.kind == "variable" or not tried.is_at_its_own_line():
        return None
    mismatches = refused_at(tried.site)
    if not mismatches:
        return _of_other_error(tried)
    return _of_mismatch(tried, next((m for m in mismatches if m.met.use), mismatches[0]))


def _recursive_render(tried: FailedTry) -> Render | None:
    """A variable's template that was rendered again for itself."""
    for render in tried.failed:
        outer = render
        while outer.parent is not None:
            outer = tried.task.renders[outer.parent]
            if (outer.text, outer.origin) == (render.text, render.origin):
                return render
    return None


def _of_recursion(tried: FailedTry, render: Render) -> Hazard | None:
    names = {read.name for failed in tried.failed for read in failed.reads}
    finding = finding_at(tried.stop, tried.place(render, 0), **MADE_FROM_ITSELF)
    trigger = trigger_for(tried.stop, tried.conditions(), pinned=names)
    unconfirmed: Unconfirmed = "warns" if tried.stop.is_astray else "stands"
    return tried.hazard_under(finding, trigger, unconfirmed, names)


def _is_about_blanks(tried: FailedTry) -> bool:
    """Whether something in a command's output could have cured it."""
    if tried.evaluation.stand_ins or tried.evaluation.fault == "not a bool":
        return False
    if tried.site is None:
        return True
    operation = tried.site.operation
    if any(operand.value.kind == "NoneType" for operand in operation.operands):
        # A search has found nothing.
        return True
    lacks_a_method = any(isinstance(mismatch.key, str) for mismatch in refused_at(tried.site))
    return not lacks_a_method and not (operation.raised and operation.raised.cause == "TypeError")


def _in_check_mode(tried: FailedTry, output: Use) -> Hazard | None:
    """A made-up command prints nothing, and neither does a real one that check mode skips."""
    stop = tried.stop
    before = stop.route.assignments_before(output.name, stop.index + 1)
    task = output.setter[0] if output.setter else None
    setter = next((made.stop for made in before if made.stop.task is task), None)
    if setter is None or setter is stop or stop.is_astray:
        return None
    if not (results.keeps_its_keys(setter) and results.is_skipped_in_check_mode(setter)):
        return None
    conditions = (*tried.conditions(), *setter.general_conditions)
    pinned = {use.name for use in tried.uses}
    trigger = trigger_for(stop, conditions, pinned=pinned, also=World.is_check_mode)
    finding = finding_at(
        stop,
        tried.site.place if tried.site else tried.place_of_part(),
        SKIPPED_RESULT,
        f"`{dotted(output.name, output.path[0])}` must not be empty here, "
        f"but check mode skips task `{setter.task.name}`",
        variable=output.name,
        fix=IN_CHECK_MODE_TOO,
        related=related(tried.trace.sources.in_task(setter.task, "register"), "set here"),
    )
    return tried.hazard_under(finding, trigger, "goes", pinned)


def _of_mismatch(tried: FailedTry, mismatch: Mismatch) -> Hazard | None:
    assert tried.site is not None
    value, use = mismatch.value, mismatch.met.use
    if not mismatch.wanted.kinds or value.kind in UNCALLED:
        return tried.unconditional(_wrong_type(tried, mismatch))
    if value.kind == "undefined" or value.is_template or _is_a_gap(tried, mismatch):
        return None
    # The layout of facts differs by system, and that of made-up ones is Linux's.
    if mismatch.key is not None and use and _is_a_gathered_fact(use):
        key, keys = str(mismatch.key), map(str, value.members or ())
        is_mistyped = any(key == f"ansible_{one}" or is_typo(key, one) for one in keys)
        is_mistyped = is_mistyped and len(key) >= _SHORTEST_FACT
        return tried.unconditional(_missing_key(tried, use, mismatch)) if is_mistyped else None
    if not mismatch.lacks_key:
        return _conditional(tried, _wrong_type(tried, mismatch))
    if use and _lacks_a_listed_system(tried, use, mismatch):
        hazard = _conditional(tried, _missing_key(tried, use, mismatch))
        return hazard and replace(hazard, is_of_its_system=True)
    if use is None or not _has_all_its_keys(tried, use, mismatch):
        return None
    hazard = _conditional(tried, _missing_key(tried, use, mismatch))
    if hazard is None or not hazard.trigger.changes or _is_a_result(use):
        return hazard
    # A key that the project knows of may be the user's to add, along with an option.
    key = str(mismatch.key)
    if not tried.vocabulary.is_optional_key(key):
        return None if tried.vocabulary.is_documented_key(key) else hazard
    if use.name in tried.stop.loop_names:
        # The option is the role's, and says nothing of one item.
        return replace(hazard, unconfirmed="warns")
    return replace(hazard, finding=replace(hazard.finding, severity="warning"))


def _is_a_gap(tried: FailedTry, mismatch: Mismatch) -> bool:
    """Whether an empty value is to blame, which the user is meant to fill."""
    value = mismatch.value
    if mismatch.key is not None and isinstance(mismatch.key, int):
        return value.kind in ("list", "str") or _is_empty(value)
    if value.kind == "NoneType" and tried.stop.is_barrier:
        # The task is there to stop a run in which it is not filled.
        return True
    if value.kind == "NoneType" or value.text == "" or value.text == "False":
        # An empty list would have done, so the author meant nothing, and wrote it wrongly.
        is_container = mismatch.expected in ("list", "dict") and mismatch.key is None
        return not is_container or not tried.is_all_written()
    return mismatch.lacks_key and _is_empty(value)


def _lacks_a_listed_system(tried: FailedTry, use: Use, mismatch: Mismatch) -> bool:
    """As `packages[ansible_distribution]` may, for a platform in the role's `meta/main.yml`."""
    layer, role = use.root.layer, role_of(tried.task.origin)
    is_written = layer is not None and layer.source.startswith("role") and not use.root.setter
    return is_written and tried.vocabulary.lists_platform(role, str(mismatch.key))


def _has_all_its_keys(tried: FailedTry, use: Use, mismatch: Mismatch) -> bool:
    root = use.root
    if root.name in (*tried.task.register, "hostvars") or _is_asked_for_first(tried, mismatch):
        return False
    if not _is_a_result(use):
        return tried.is_all_written()
    assert root.setter is not None
    # `members.py` knows the keys of a single result.
    is_of_loop = mismatch.value.at("results") is not None and root.setter[0].loop is not None
    return is_of_loop and not root.path


def _is_asked_for_first(tried: FailedTry, mismatch: Mismatch) -> bool:
    """In a template's own loop, `item.key is defined` holds for other items than the failed one."""
    mentions = (m for need in tried.evaluation.needs for m in mentions_in(need.text))
    local = (m for m in mentions if m.name in tried.stop.local_names)
    return any(m.demand == "optional" and m.path[-1] == mismatch.key for m in local)


def _wrong_type(tried: FailedTry, mismatch: Mismatch) -> Finding:
    met, kind = mismatch.met, article(mismatch.value.kind)
    made_at = mismatch.made_at if met.use else None
    return finding_at(
        tried.stop,
        mismatch.used_at,
        wrong_type.NAME,
        f"{met.name} is {kind}; {mismatch.symptom}",
        fix=advice.for_use(mismatch),
        variable=met.use.root.label if met.use else None,
        expected_type=mismatch.expected,
        actual_type=mismatch.value.kind,
        label=f"meets {kind}",
        related=related(made_at, f"{kind}, made here"),
    )


def _missing_key(tried: FailedTry, use: Use, mismatch: Mismatch) -> Finding:
    key, place = str(mismatch.key), mismatch.used_at
    keys = [str(name) for name in mismatch.value.members or () if str(name)[:1] != "_"]
    listed = ", ".join(f"`{name}`" for name in keys[:_MOST_LISTED])
    listed += " and more" * (len(keys) > _MOST_LISTED)
    fix, remedies = "give it that key, or add a `default` here", []
    if _is_a_result(use) and "results" in keys:
        fix = f"its task has a loop, so go through `{use.label}.results`"
    elif holder := next((name for name in keys if mismatch.value.at(name, key)), None):
        fix = f"read `{use.label}.{holder}.{key}`"
    elif meant := nearest(key, keys, _LIKENESS):
        fix, remedies = f"write `{meant}`", [Respell(place, key, meant)]
    return finding_at(
        tried.stop,
        place,
        MISSING_KEY,
        f"`{use.label}` has no key `{key}`" + f", only {listed}" * (not _is_a_result(use)),
        fix=fix,
        remedies=tuple(remedies),
        variable=use.root.label,
        label="asks for it",
        related=related(use.root.place, "made here"),
    )


def _of_other_error(tried: FailedTry) -> Hazard | None:
    """Only if nothing went into it but values that the project has written out in full."""
    path, values = tried.evaluation.path, (use.value for use in tried.uses)
    if tried.evaluation.clause is not None or not tried.is_all_written():
        return None
    if is_about_a_missing_library(tried.evaluation.error or "") or _may_read_facts(tried):
        return None
    raised = tried.site.operation.raised if tried.site else None
    is_about_type = tried.evaluation.fault == "not a bool" or tried.evaluation.attempt is None
    is_about_type = is_about_type or (raised is not None and raised.cause == "TypeError")
    if not is_about_type and any(value is None or _is_empty(value) for value in values):
        return None
    if any(read.value.kind == "undefined" for read in tried.reads()) and not tried.site:
        return None
    if path == ("action",) and not tried.failed:
        name = tried.stop.file_name
        if tried.task.short_action not in _LOAD_A_FILE or not name or name.is_template:
            return None
    place = tried.site.place if tried.site else tried.place_of_part()
    message = f"Ansible fails here: {summary_of(tried.evaluation.error or '').rstrip('.')}"
    finding = finding_at(tried.stop, place, FAILING, message, fix="")
    if path == ("action",) and tried.task.short_action == "include_tasks":
        # The controller fails here and no task does, so no run would show it.
        name = tried.stop.file_name
        if name and not tried.vocabulary.has_tasks_in(name.text or ""):
            return Hazard(finding, tried.stop, Trigger(is_known=False), "stands")
    hazard = _conditional(tried, finding)
    return hazard and replace(hazard, unconfirmed="goes")


def _may_read_facts(tried: FailedTry) -> bool:
    """The project's own filter can look into the made-up facts, and miss a key there."""
    operation = tried.site.operation if tried.site else None
    if operation is None or operation.raised is None or operation.raised.cause != "KeyError":
        return False
    return operation.kind == "filter" and tried.vocabulary.is_in_a_plugin(operation.short_name)


def _conditional(tried: FailedTry, finding: Finding) -> Hazard | None:
    uses = tried.uses
    pinned = {use.name for use in uses}
    attempt = tried.evaluation.attempt
    fixed = pinned | tried.stop.local_names
    trigger = trigger_for(tried.stop, tried.conditions(), pinned=fixed, attempt=attempt)
    route, index = tried.stop.route, tried.stop.index
    # With no variable to point to, only a run can show that the values are the project's.
    is_steady = pinned and not any(route.assignments_before(name, index) for name in pinned)
    unconfirmed: Unconfirmed = "stands" if is_steady and tried.is_all_written() else "goes"
    if tried.stop.is_astray and unconfirmed == "stands":
        unconfirmed = "warns"
    return tried.hazard_under(finding, trigger, unconfirmed, pinned)


def _is_empty(value: Value) -> bool:
    return value.kind == "NoneType" or value.text == "" or value.members == {}


def _is_a_result(use: Use) -> bool:
    root = use.root
    return root.setter is not None and root.name in root.setter[0].register


def _is_an_output(use: Use) -> bool:
    is_registered = use.setter is not None and use.name in use.setter[0].register
    return is_registered and bool(use.path) and use.path[0] in results.OUTPUTS


def _is_a_gathered_fact(use: Use) -> bool:
    root = use.root
    if root.setter:
        return root.setter[0].short_action in GATHERING
    return root.name == "ansible_facts" or (root.layer is not None and root.layer.source == "facts")
