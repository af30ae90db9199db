"""Decides whether a verdict rests on something that the harness made up or could not read."""

import itertools
import shlex

from harness.diagnosis.comparisons import is_never_equal
from harness.diagnosis.evidence import Evidence, evidence_of
from harness.diagnosis.made_up import (
    INCLUDES,
    Absent,
    Behind,
    absent_variable,
    earlier,
    gate,
    is_looped_result,
    made_up_source,
    might_have_set,
    setter_of,
    stubbed,
)
from harness.diagnosis.mismatch import Mismatch
from harness.diagnosis.operands import Met
from harness.diagnosis.signatures import DATA
from harness.source.plugin_names import short_name
from harness.trace import lineage
from harness.trace.errors import (
    is_whatever_the_data,
    summary_of,
    undefined_name,
    variable_not_found,
)
from harness.trace.events import TaskRun
from harness.trace.failure import Failure, failures_of, first_failure
from harness.trace.lineage import Use, uses_of
from harness.trace.model import Trace
from harness.trace.values import NUMBERS, Value

# Whatever the module and the host, these have the type that a made-up result gives them.
_STANDARD_KEYS = [
    (key,) for key in ("stdout", "stderr", "stdout_lines", "stderr_lines", "rc", "results")
]
_OF_ONE_KIND = frozenset({"int", "float", "bool", "length", "count", "list", "split", ".split"})
_OWN_BUGS = ("TypeError", "AttributeError", "NameError", "UnboundLocalError", "ImportError")


def missing_from_recording(task: TaskRun) -> str | None:
    for call in task.calls:
        if call.source == "missing":
            said = (message := call.result.at("msg")) and not message.is_secret and message.text
            cause = said or f"The recording has no result for `{call.module}`."
            return f"Task `{task.name}` on {task.host}: {cause} Record a run that makes this call."
    return None


def doubt_about_failure(trace: Trace, task: TaskRun) -> str | None:
    """Why a real run might not fail here, and what to supply."""
    return stub_behind(trace, task) or _reached_by_stub(trace, task)


def doubt_about_pass(trace: Trace) -> str | None:
    """Why a real run might fail: a task was skipped for want of a key that it might have had."""
    if not any(call.unknowns.keys for task in trace.tasks for call in task.calls):
        return None
    for task in trace.tasks:
        if task.status != "skipped":
            continue
        for use in lineage.dependencies(uses_of(trace, task, task.renders)):
            if found := _unknown_key(use):
                behind, key = found
                return (
                    f"Task `{task.name}` was skipped on a made-up result of `{_module(behind)}`, "
                    f"and a real one may have `{key}`. Supply {_remedy(behind, f'{{{key}: ...}}')}."
                )
    return None


def stub_behind(trace: Trace, task: TaskRun) -> str | None:
    """Why the failure proves nothing and what to supply, or None if it stands by itself."""
    if missing := missing_from_recording(task):
        return missing
    if not trace.stubbed_calls and not trace.unread_fact_cache:
        return None
    reasons = [_reason(failure) for failure in failures_of(trace, task)]
    return reasons[0] if all(reasons) else None


def _reason(failure: Failure) -> str | None:
    if is_whatever_the_data(failure.message):
        return None
    name, summary = failure.task.name, summary_of(failure.message).rstrip(".")
    if behind := _behind(failure):
        what = "a made-up"
        if behind.call.source == "replay":
            what = "a secret left out of the recorded"
        return (
            f"Task `{name}` failed on {what} result of `{_module(behind)}`: {summary}. "
            f"Supply {_remedy(behind, _wanted(evidence_of(failure), behind.task))}."
        )
    if failure.trace.unread_fact_cache and _absent_variables(evidence_of(failure)):
        return (
            f"Task `{name}` lacks a variable that may be in the `{failure.trace.unread_fact_cache}`"
            f" fact cache, which is read only when modules run: {summary}. Supply the variable in "
            "the inventory or with -e, or use a `jsonfile` cache."
        )
    return None


def _reached_by_stub(trace: Trace, task: TaskRun) -> str | None:
    """The fault is real, and is still diagnosed, but a real run might skip the task."""
    if not trace.stubbed_calls:
        return None
    failure = first_failure(trace, task)
    # Those of `when` are the conditions that are no argument and do not read the task's own result.
    arguments = {leaf.text for leaf in task.raw_args.leaves()}
    held = (each for each in failure.conditions if not each.error and each.text not in arguments)
    uses = uses_of(trace, task, held)
    behind = made_up_source(use for use in uses if use.name not in task.register)
    if behind is None:
        return None
    return (
        f"Task `{task.name}` ran because of a made-up result of `{_module(behind)}`, and failed: "
        f"{summary_of(failure.message).rstrip('.')}. Supply {_remedy(behind, '{...}')}."
    )


def _unknown_key(use: Use) -> tuple[Behind, str] | None:
    """The key that this use asked of a made-up result, if a real one may have it or lack it."""
    setter = setter_of(use)
    behind = stubbed(setter) if setter and use.name in setter.register else None
    if behind is None:
        return None
    # A test such as `is skipped` is handed the whole result.
    key = str(use.path[0]) if use.path else "skipped"
    return (behind, key) if key in behind.call.unknowns.keys else None


def _module(behind: Behind) -> str:
    return short_name(behind.call.module)


def _remedy(behind: Behind, outline: str) -> str:
    if behind.call.result.at("ansible_facts", "module_setup") or _module(behind) == "setup":
        return "the host's facts with --facts"
    stub = shlex.quote(f"{behind.task.name}={outline}")
    return f"a stub with --stub-task {stub}, or --replay a recording"


def _wanted(evidence: Evidence, source: TaskRun) -> str:
    """The outline of a result that has the key which the task missed."""
    missing = evidence.missing
    use = missing.met.use if missing else None
    path = (*use.path, missing.key) if missing and use and use.name in source.register else ()
    keys = list(itertools.takewhile(lambda step: isinstance(step, str) and step != "results", path))
    return "".join(f"{{{key}: " for key in keys) + "..." + "}" * len(keys) if keys else "{...}"


def _absent_variables(evidence: Evidence) -> list[Absent]:
    """The variables whose absence failed the task."""
    failure = evidence.failure
    if failure.is_deliberate:
        return list(filter(None, map(absent_variable, failure.dependencies)))
    for site in evidence.sites:
        read = site.operation.read if site.operation.is_missing else None
        use = read and lineage.use_at(
            site.trace, site.task, site.operation, read, Value("undefined")
        )
        if use:
            return list(filter(None, [absent_variable(use)]))
    if name := undefined_name(failure.message):
        return [Absent(failure.host, name)]
    if name := variable_not_found(failure.message):
        return [Absent(None, name)]
    return []


def _behind(failure: Failure) -> Behind | None:
    trace, task, evidence = failure.trace, failure.task, evidence_of(failure)
    absent = _absent_variables(evidence)
    if found := next(filter(None, (might_have_set(trace, task, each) for each in absent)), None):
        return found
    if failure.is_deliberate and evidence.sites and all(map(is_never_equal, evidence.sites)):
        return None
    if failure.is_deliberate and not evidence.mismatches:
        return made_up_source(failure.given) or (
            None if failure.conditions else _led_here(trace, task)
        )
    if absent and not failure.is_deliberate:
        # No stub would have set it, so only the name that was asked for is in doubt.
        keys = (met.use for site in evidence.sites for met in site.operands[1:])
        return made_up_source(filter(None, keys))
    has_called = failure.attempt and failure.attempt.calls and not failure.broken
    if has_called and (own := stubbed(task)) and _may_rest_on_result(evidence):
        return own
    if evidence.mismatches:
        return made_up_source(use for each in evidence.mismatches for use in _in_doubt(each))
    if evidence.sites or failure.broken or not failure.attempt or not failure.attempt.plugin_args:
        return made_up_source(evidence.touched)
    if failure.attempt.calls:
        return made_up_source(failure.given)
    # A plugin that refuses a value, such as a file name, says which.
    quoted = (
        use for use in failure.given if use.value and (use.value.text or "") in failure.message
    )
    return made_up_source(quoted)


def _in_doubt(mismatch: Mismatch) -> list[Use]:
    """The values behind a mismatch whose kind or keys a real result might have made fit."""
    met, site = mismatch.met, mismatch.site
    if not mismatch.lacks_key:
        return _of_uncertain_kind(met, mismatch)
    keys = [each.use for each in site.operands[1:] if each.use] if site else []
    if met.use is None or any(each.maker for each in (site.operands[1:] if site else ())):
        return site.uses if site else []
    root = met.use.root
    is_written = not root.production and not setter_of(root) and root.place
    if is_written or is_looped_result(root) or _is_further_down(root, mismatch.key):
        return keys
    return [root, *keys]


def _is_further_down(root: Use, key: str | int | None) -> bool:
    """Whether a member has the key, and no module is known to give it at the top as well."""
    behind = stubbed(setter) if (setter := setter_of(root)) else None
    is_returned = behind is not None and not root.production
    if key is None or (is_returned and root.path) or (behind and key in behind.call.unknowns.keys):
        return False
    members = (root.value.members or {}).items() if root.value else ()
    inner = (member for name, member in members if name != "ansible_facts")
    return root.name != "ansible_facts" and any(member.at(key) for member in inner)


def _of_uncertain_kind(met: Met, mismatch: Mismatch) -> list[Use]:
    maker = met.origin
    if maker and maker.operation.short_name in _OF_ONE_KIND:
        return []
    if met.use is None:
        return met.maker.uses if met.maker else []
    root = met.use.root
    # Up to 2.18 real text might be evaluated to a container on its way through a template.
    is_rendered = any(hop.production and not hop.is_loop for hop in met.use.chain)
    if met.value.kind == "str" and is_rendered and not {"list", "dict"}.isdisjoint(mismatch.meant):
        return [root]
    if root.production:
        return [] if met.value.kind == "str" and not maker else [root]
    setter = setter_of(root)
    is_fact = setter is not None and setter.short_action in ("setup", "gather_facts")
    is_standard = root.path[-1:] in _STANDARD_KEYS or not root.path
    is_text_for_a_number = met.value.kind == "str" and not NUMBERS.isdisjoint(mismatch.meant[:1])
    if setter and not (is_fact or is_standard or is_text_for_a_number):
        return [root]
    return []


def _may_rest_on_result(evidence: Evidence) -> bool:
    """Whether another result of the task's own module call might have cured the failure."""
    failure, missing = evidence.failure, evidence.missing
    sites = (each for site in evidence.sites for each in site.ancestry())
    operands = [operand for site in sites for operand in site.operation.operands]
    if any(each.reference and each.reference.root == "module" for each in operands):
        # A stub has this key exactly if a real result would.
        return not (missing and missing.key == "invocation")
    accident = failure.traceback.accident if failure.traceback else None
    if evidence.mismatches or (accident and accident.exception in _OWN_BUGS):
        return False
    met = [operand for site in evidence.sites for operand in site.operation.operands]
    if met and all(each.reference or each.is_literal for each in met if each.value.kind in DATA):
        # Where these came from is known, however their keys were worked out.
        return not any(each.reference for each in met)
    # Data of no known source may have been built from the result.
    return not operands or any(
        each.value.kind in DATA
        and not (each.reference or each.is_literal or each.operation is not None)
        for each in operands
    )


def _led_here(trace: Trace, task: TaskRun) -> Behind | None:
    """A `fail` with no condition is reached through a rescue or an include."""
    for other in earlier(trace, task, task.host):
        if other.failed:
            return _behind(first_failure(trace, other))
        if other.short_action in INCLUDES and other.status != "skipped":
            return gate(trace, other)
    return None
