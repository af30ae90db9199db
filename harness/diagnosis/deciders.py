"""Finds the made-up result that a failure turned on.

`trace/influence` knows which values and tasks a made-up result bears on. This adds what only the
failure's evidence shows: which of those values it turned on, and whether a real result could have
cured it. Adding 1 to a command's `stdout` fails whatever the command prints.
"""

import itertools

from harness.diagnosis.comparisons import is_never_equal
from harness.diagnosis.evidence import failing_sites, mismatches_of, missing_member, touched_by
from harness.diagnosis.mismatch import Mismatch
from harness.diagnosis.operands import Met
from harness.shapes.kinds import DATA
from harness.source import jinja
from harness.source.plugin_names import GATHERING
from harness.trace import lineage
from harness.trace.errors import undefined_name, variable_not_found
from harness.trace.events import TaskRun
from harness.trace.failure import Failure
from harness.trace.influence import files
from harness.trace.influence.branches import choosing_names, guarding_names
from harness.trace.influence.flow import influence_of
from harness.trace.influence.made_up import MadeUp, stubbed
from harness.trace.influence.values import Absent, absent_variable, is_looped_result, setter_of
from harness.trace.lineage import Use, uses_of
from harness.trace.values import NUMBERS, Value

# Whatever the module and the host, these have the type that a made-up result gives them.
_STANDARD_KEYS = [
    (key,) for key in ("stdout", "stderr", "stdout_lines", "stderr_lines", "rc", "results")
]
_OF_ONE_KIND = frozenset({"int", "float", "bool", "length", "count", "list", "split", ".split"})
_OWN_BUGS = ("TypeError", "AttributeError", "NameError", "UnboundLocalError", "ImportError")


def giving_result(failure: Failure) -> MadeUp | None:
    """The result that gave the value which failed, or for want of which it is missing."""
    task, values = failure.task, influence_of(failure.trace).values
    absent = absent_variables(failure)
    for variable in absent:
        if found := values.definer(task, variable, "gives"):
            return found
    if (
        failure.is_deliberate
        and failing_sites(failure)
        and all(map(is_never_equal, failing_sites(failure)))
    ):
        return None
    if failure.is_deliberate and not mismatches_of(failure):
        has_own_result = failure.attempt and failure.attempt.calls and not failure.conditions
        own = stubbed(task) if has_own_result else None
        return own or values.behind(failure.given, "gives") or values.outside(task, failure.focus)
    if absent and not failure.is_deliberate:
        # No stub would have set it, so only the name that was asked for is in doubt.
        keys = (met.use for site in failing_sites(failure) for met in site.operands[1:])
        return values.behind(filter(None, keys), "gives")
    has_called = failure.attempt and failure.attempt.calls and not failure.broken
    if has_called and (own := stubbed(task)) and _may_rest_on_result(failure):
        return own
    return _giver_outside(failure) or values.behind(_deciding_uses(failure), "gives")


def _giver_outside(failure: Failure) -> MadeUp | None:
    """The made-up lookup, or the file that was not written, that the failing code met itself."""
    task, values = failure.task, influence_of(failure.trace).values
    for site in itertools.chain.from_iterable(
        failed.ancestry() for failed in failing_sites(failure)
    ):
        if found := values.behind_operation(task, site.operation):
            return found
    if failure.index is None and (found := values.behind_loop_lookups(task)):
        return found
    if failure.operation:
        is_reading = any(files.read_by_operation(failure.operation))
        return values.writer_of_unknown_files(task) if is_reading else None
    if mismatches_of(failure):
        return None
    if any(files.read_by_task(task)) and (found := values.writer_of_unknown_files(task)):
        return found
    return values.outside(task, [None, *failure.focus])


def _deciding_uses(failure: Failure) -> list[Use]:
    """The values that might have cured the failure by being others."""
    attempt = failure.attempt
    if mismatches_of(failure):
        return [use for mismatch in mismatches_of(failure) for use in _in_doubt(mismatch)]
    if failing_sites(failure) or failure.broken:
        return touched_by(failure)
    if not attempt or not attempt.plugin_args:
        # Ansible itself refused something, which may be a keyword such as `delegate_to`.
        keywords = (render for render in failure.renders if render.purpose == "keyword")
        return [*touched_by(failure), *uses_of(failure.trace, failure.task, keywords)]
    if attempt.calls:
        return failure.given
    # A plugin that refuses a value, such as a file name, says which.
    return [use for use in failure.given if use.value and (use.value.text or "") in failure.message]


def choosing_result(failure: Failure) -> MadeUp | None:
    """The result that decided which of the project's own values the failing code met."""
    trace, task, influence = failure.trace, failure.task, influence_of(failure.trace)
    values = influence.values
    for variable in absent_variables(failure):
        if found := values.definer(task, variable):
            return found
    if failure.is_deliberate and not (
        failing_sites(failure) and all(map(is_never_equal, failing_sites(failure)))
    ):
        found = None if mismatches_of(failure) else values.behind(failure.given)
        if found:
            return found
    met = touched_by(failure) if mismatches_of(failure) else _deciding_uses(failure)
    met = [*met, *(failure.given if failure.is_deliberate else ())]
    choosers = []
    for site in failing_sites(failure):
        if site.operation.render is not None:
            read = lineage.uses_in(trace, task, task.renders[site.operation.render])
            names = guarding_names(task, site.operation)
            choosers += [use for use in read if names & {use.name, use.host and "hostvars"}]
    for made in filter(None, (hop.production for use in met for hop in use.chain)):
        template = jinja.parse(made.render.text)
        names = choosing_names(template.tree) if template else set()
        read = lineage.uses_in(trace, made.task, made.render)
        choosers += [use for use in read if use.name in names]
    # A list of conditions is asked only as long as they hold.
    judging = (render for render in failure.conditions if render.moment == "after")
    held = (render for render in judging if render.result and render.result.text == "True")
    return (
        values.behind(met, "chooses")
        or values.behind(choosers)
        or values.behind_renders(task, held if failure.broken else ())
        or values.outside(task, [None])
    )


def unknown_keys(task: TaskRun) -> set[str]:
    return {key for call in task.calls for key in call.unknowns.keys}


def absent_variables(failure: Failure) -> list[Absent]:
    """The variables whose absence failed the task."""
    if failure.is_deliberate:
        return list(filter(None, map(absent_variable, failure.dependencies)))
    for site in failing_sites(failure):
        read = site.operation.read if site.operation.is_missing else None
        use = read and lineage.use_at(
            site.trace, site.task, site.operation, read, Value("undefined")
        )
        if use:
            return list(filter(None, [absent_variable(use)]))
    if hosts := [use for use in failure.given if use.name == "hostvars" and absent_variable(use)]:
        return list(filter(None, map(absent_variable, hosts)))
    if name := undefined_name(failure.message):
        return [Absent(failure.host, name)]
    if name := variable_not_found(failure.message):
        return [Absent(None, name)]
    return []


def _in_doubt(mismatch: Mismatch) -> list[Use]:
    """The values behind a mismatch whose kind or keys a real result might have made fit."""
    met, site = mismatch.met, mismatch.site
    if not mismatch.lacks_key:
        return _of_uncertain_kind(met, mismatch)
    keys = [operand.use for operand in site.operands[1:] if operand.use] if site else []
    if met.use is None or any(operand.maker for operand in (site.operands[1:] if site else ())):
        return site.uses if site else []
    root = met.use.root
    is_written = not root.production and not setter_of(root) and root.place
    if is_written or is_looped_result(root) or _is_further_down(root, mismatch.key):
        return keys
    return [root, *keys]


def _is_further_down(root: Use, key: str | int | None) -> bool:
    """Whether a member has the key, and no module is known to give it at the top as well."""
    setter = setter_of(root)
    is_returned = setter is not None and stubbed(setter) is not None and not root.production
    if key is None or (is_returned and root.path) or (setter and key in unknown_keys(setter)):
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
    # A keyword or an argument spec converts text, so what the text says matters.
    if (
        met.value.kind == "str"
        and mismatch.site is None
        and not {"list", "dict"} & set(mismatch.wanted.kinds)
    ):
        return [root]
    # Up to 2.18 real text might be evaluated to a container on its way through a template.
    is_rendered = any(hop.production and not hop.is_loop for hop in met.use.chain)
    if (
        met.value.kind == "str"
        and is_rendered
        and not {"list", "dict"}.isdisjoint(mismatch.wanted.kinds)
    ):
        return [root]
    if root.production:
        return [] if met.value.kind == "str" and not maker else [root]
    setter = setter_of(root)
    is_fact = setter is not None and setter.short_action in GATHERING
    is_standard = root.path[-1:] in _STANDARD_KEYS or not root.path
    is_text_for_a_number = met.value.kind == "str" and not NUMBERS.isdisjoint(
        mismatch.wanted.kinds[:1]
    )
    if setter and not (is_fact or is_standard or is_text_for_a_number):
        return [root]
    return []


def _may_rest_on_result(failure: Failure) -> bool:
    """Whether another result of the task's own module call might have cured the failure."""
    missing = missing_member(failure)
    sites = (ancestor for site in failing_sites(failure) for ancestor in site.ancestry())
    operands = [operand for site in sites for operand in site.operation.operands]
    if any(operand.reference and operand.reference.root == "module" for operand in operands):
        # A stub has this key exactly if a real result would.
        return not (missing and missing.key == "invocation")
    accident = failure.traceback.accident if failure.traceback else None
    if mismatches_of(failure) or (accident and accident.exception in _OWN_BUGS):
        return False
    met = [operand for site in failing_sites(failure) for operand in site.operation.operands]
    if met and all(
        operand.reference or operand.is_literal for operand in met if operand.value.kind in DATA
    ):
        # Where these came from is known, however their keys were worked out.
        return not any(operand.reference for operand in met)
    # Data of no known source may have been built from the result.
    return not operands or any(
        operand.value.kind in DATA
        and not (operand.reference or operand.is_literal or operand.operation is not None)
        for operand in operands
    )
