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
from harness.diagnosis.latent.hazard import Hazard, Unconfirmed, finding_at
from harness.diagnosis.latent.members import MISSING_KEY
from harness.diagnosis.latent.plugins import is_of_a_collection, missing_plugin
from harness.diagnosis.latent.references import written_text
from harness.diagnosis.latent.route import Route
from harness.diagnosis.latent.triggers import Trigger, trigger_for, trigger_on_any_way
from harness.diagnosis.latent.vocabulary import Vocabulary
from harness.diagnosis.latent.waypoint import Condition, Waypoint
from harness.diagnosis.latent.worlds import World
from harness.diagnosis.likeness import is_slip, is_typo, nearest
from harness.diagnosis.mismatch import Mismatch
from harness.diagnosis.operands import Site
from harness.diagnosis.refusals import refused_at
from harness.diagnosis.remedies import Respell
from harness.diagnosis.rules import wrong_type
from harness.secrets import MASK
from harness.shapes.kinds import article
from harness.shapes.signatures import FILTERS, TESTS
from harness.source import jinja
from harness.trace import lineage
from harness.trace.errors import cause_in, gist_of, is_about_a_missing_library, summary_of
from harness.trace.events import Evaluation, Origin, Render, VariableRead
from harness.trace.lineage import Use
from harness.trace.operations import failing_operation
from harness.trace.sources import Place
from harness.trace.values import Value, dotted

SYNTAX, UNKNOWN_PLUGIN, FAILING = "template-syntax", "unknown-plugin", "failing-expression"
KEEP_AS_TEXT = "correct it, or keep it as text with `{% raw %}` or `!unsafe`"

_LOAD_A_FILE = ("template", "include_vars", "include_tasks")
_SET_BY_THE_PROJECT = ("set_fact", "include_vars")
_OF_THE_INVENTORY = ("groups", "hostvars", "group_names", "vars")
_MOST_LISTED, _SHORTEST_FACT = 6, 5
_LIKENESS = 0.75


def breakages_on(route: Route, vocabulary: Vocabulary) -> Iterator[Hazard]:
    yield from _unloadable_tasks(route)
    for stop in route.examined:
        yield from _unpacked_mappings(stop)
        seen: set[object] = set()
        for evaluation in stop.task.evaluations:
            has_failed = evaluation.fault in ("error", "undefined", "not a bool")
            failure = (evaluation.path, evaluation.error)
            if not has_failed or evaluation.supposes or failure in seen:
                continue
            # Other items of a loop that fail in the same way may get past its condition.
            if hazard := _Breakage(stop, evaluation, vocabulary).hazard():
                seen.add(failure)
                yield hazard


def _unloadable_tasks(route: Route) -> Iterator[Hazard]:
    """The run went on without them. Each stops a real one as soon as its file is read."""
    trace = route.trace
    for use in trace.unsupported:
        if use.kind != "task" or use.origin is None or not route.stops:
            continue
        beside = [s for s in route.stops if s.task.origin and s.task.origin.file == use.origin.file]
        stop = min(beside or route.stops[:1], key=lambda stop: stop.is_astray)
        message = f"Ansible {trace.ansible} cannot load this task: {summary_of(use.name)}"
        place = trace.sources.of_line(use.origin)
        finding = finding_at(stop, place, FAILING, message.rstrip("."), fix="", task=None)
        yield Hazard(finding, stop, Trigger(is_known=False), "stands", is_unconditional=True)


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


class _Breakage:
    def __init__(self, stop: Waypoint, evaluation: Evaluation, vocabulary: Vocabulary) -> None:
        self._stop, self._evaluation, self._vocabulary = stop, evaluation, vocabulary
        self._trace, self._task = stop.route.trace, stop.task
        self._renders = stop.task.renders[slice(*evaluation.renders)]
        self._failed = [render for render in self._renders if render.has_failed]
        found = (failing_operation(stop.task, render) for render in self._failed)
        operation = next(filter(None, found), None)
        self._site = Site(self._trace, stop.task, operation) if operation else None

    def hazard(self) -> Hazard | None:
        if finding := self._of_syntax():
            return self._unconditional(finding)
        if plugin := missing_plugin(self._task, self._evaluation):
            return None if is_of_a_collection(plugin) else self._of_plugin(plugin)
        if self._stop.may_fail or self._may_rest_on_a_stand_in():
            return None
        if render := self._recursive_render():
            return self._of_recursion(render)
        outputs = [use for use in self._uses() if _is_an_output(use)]
        if outputs and self._is_about_blanks():
            return self._in_check_mode(outputs[0])
        if self._site is None:
            return self._of_other_error()
        if self._site.operation.kind == "variable" or not self._is_at_its_own_line():
            return None
        mismatches = refused_at(self._site)
        if not mismatches:
            return self._of_other_error()
        return self._of_mismatch(next((m for m in mismatches if m.met.use), mismatches[0]))

    # What fails whatever the values are

    def _of_syntax(self) -> Finding | None:
        for render in self._failed[::-1] if self._evaluation.clause is None else ():
            is_piece = self._evaluation.path[0] == "branch" and render.parent is None
            text = written_text(self._stop, render) if MASK in render.text else render.text
            is_code = jinja.has_tags(text) or (text and render.purpose == "condition")
            line = jinja.syntax_error(text) if is_code and not (render.reads or is_piece) else None
            if line and not self._has_own_delimiters(render):
                offset = sum(map(len, text.splitlines(keepends=True)[: line - 1]))
                message = "this is no valid Jinja"
                if not self._task.no_log:
                    message += f": {gist_of(cause_in(render.error or ''))}"
                place = self._place(render, offset, text)
                return finding_at(self._stop, place, SYNTAX, message, fix=KEEP_AS_TEXT)
        return None

    def _has_own_delimiters(self, render: Render) -> bool:
        file = self._trace.sources.file(render.origin.file) if render.origin else None
        names = (str(name) for name in self._task.raw_args.members or ())
        has_header = file is not None and "_string" in file.line(1) and "#jinja2:" in file.line(1)
        return has_header or any(name.endswith("_string") for name in names)

    def _of_plugin(self, plugin: str) -> Hazard | None:
        render = next((r for r in self._failed[::-1] if jinja.mentions(r.text, plugin)), None)
        render = render or self._failed[-1]
        offset = next((token.start for token in jinja.mentions(render.text, plugin)), 0)
        place = self._place(render, offset)
        message = f"Ansible {self._trace.ansible} has no filter, test or lookup `{plugin}` for this"
        fix, remedies = "correct its name, or add the plugin to the project", []
        if plugin in TESTS:
            fix = f"it is a test: write `is {plugin}`"
        elif plugin in FILTERS:
            fix = f"it is a filter: write `| {plugin}`"
        elif meant := nearest(plugin, [*FILTERS, *TESTS], _LIKENESS):
            fix, remedies = f"write `{meant}`", [Respell(place, plugin, meant)]
        finding = finding_at(
            self._stop, place, UNKNOWN_PLUGIN, message, fix=fix, remedies=tuple(remedies)
        )
        # A role that is not installed may bring it, and the project's own may need a library.
        lacks_role = any(missing.kind == "role" for missing in self._trace.missing)
        lacks_role = lacks_role and not any(is_slip(plugin, known) for known in (*FILTERS, *TESTS))
        if self._trace.load_failures or self._vocabulary.is_in_a_plugin(plugin):
            return None
        return self._unconditional(replace(finding, severity="warning") if lacks_role else finding)

    def _unconditional(self, finding: Finding) -> Hazard | None:
        if "rendered" in self._stop.needs:
            # No task is known to render it, so it may be a file to copy.
            if not (finding.file or "").endswith(".j2") and not self._stop.chooser:
                return None
            finding = replace(finding, task=None)
        trigger = trigger_on_any_way(self._stop, self._conditions())
        operation = self._site.operation if self._site else None
        return Hazard(
            finding,
            self._stop,
            trigger or Trigger(is_known=False),
            "stands",
            operation=operation,
            is_unconditional=True,
        )

    # What fails on the project's own values

    def _recursive_render(self) -> Render | None:
        """A variable's template that was rendered again for itself."""
        for render in self._failed:
            outer = render
            while outer.parent is not None:
                outer = self._task.renders[outer.parent]
                if (outer.text, outer.origin) == (render.text, render.origin):
                    return render
        return None

    def _of_recursion(self, render: Render) -> Hazard | None:
        names = {read.name for failed in self._failed for read in failed.reads}
        message = "this value is made from itself, so Ansible never finishes rendering it"
        fix = "read it from a variable of another name"
        finding = finding_at(self._stop, self._place(render, 0), FAILING, message, fix=fix)
        trigger = trigger_for(self._stop, self._conditions(), pinned=names)
        unconfirmed: Unconfirmed = "warns" if self._stop.is_astray else "stands"
        return self._hazard(finding, trigger, unconfirmed, names)

    def _is_about_blanks(self) -> bool:
        """Whether something in a command's output could have cured it."""
        raised = self._site.operation.raised if self._site else None
        if self._evaluation.stand_ins or self._evaluation.fault == "not a bool":
            return False
        has_none = self._site and any(
            o.value.kind == "NoneType" for o in self._site.operation.operands
        )
        return bool(has_none) or raised is None or raised.cause != "TypeError"

    def _in_check_mode(self, output: Use) -> Hazard | None:
        """A made-up command prints nothing, and neither does a real one that check mode skips."""
        stop = self._stop
        before = stop.route.assignments_before(output.name, stop.index + 1)
        setter = next(
            (m.stop for m in before if output.setter and m.stop.task is output.setter[0]), None
        )
        if setter is None or setter is stop or stop.is_astray:
            return None
        if not (results.keeps_its_keys(setter) and results.is_skipped_in_check_mode(setter)):
            return None
        conditions = (*self._conditions(), *setter.general_conditions)
        pinned = {use.name for use in self._uses()}
        trigger = trigger_for(stop, conditions, pinned=pinned, also=World.is_check_mode)
        finding = finding_at(
            stop,
            self._site.place if self._site else self._place_of_part(),
            SKIPPED_RESULT,
            f"`{dotted(output.name, output.path[0])}` must not be empty here, "
            f"but check mode skips task `{setter.task.name}`",
            variable=output.name,
            fix=IN_CHECK_MODE_TOO,
            related=related(self._trace.sources.in_task(setter.task, "register"), "set here"),
        )
        return self._hazard(finding, trigger, "goes", pinned)

    def _of_mismatch(self, mismatch: Mismatch) -> Hazard | None:
        assert self._site is not None
        value, use = mismatch.value, mismatch.met.use
        if not mismatch.wanted.kinds:
            return self._unconditional(self._wrong_type(mismatch))
        if value.kind == "undefined" or value.is_template or self._is_a_gap(mismatch):
            return None
        # The layout of facts differs by system, and that of made-up ones is Linux's.
        if mismatch.key is not None and use and _is_a_gathered_fact(use):
            key, keys = str(mismatch.key), map(str, value.members or ())
            is_mistyped = any(key == f"ansible_{one}" or is_typo(key, one) for one in keys)
            is_mistyped = is_mistyped and len(key) >= _SHORTEST_FACT
            return self._unconditional(self._missing_key(use, mismatch)) if is_mistyped else None
        if not mismatch.lacks_key:
            return self._conditional(self._wrong_type(mismatch))
        if use is None or not self._has_all_its_keys(use, mismatch):
            return None
        hazard = self._conditional(self._missing_key(use, mismatch))
        # A key that the project knows of may be the user's to add, along with an option.
        key = str(mismatch.key)
        is_known = self._vocabulary.is_optional_key(key) or self._vocabulary.is_documented_key(key)
        if hazard and is_known and hazard.trigger.changes and not _is_a_result(use):
            return None
        return hazard

    def _is_a_gap(self, mismatch: Mismatch) -> bool:
        """Whether an empty value is to blame, which the user is meant to fill."""
        value = mismatch.value
        if mismatch.key is not None and isinstance(mismatch.key, int):
            return value.kind in ("list", "str") or _is_empty(value)
        if value.kind == "NoneType" or value.text == "" or value.text == "False":
            # An empty list would have done, so the author meant nothing, and wrote it wrongly.
            is_container = mismatch.expected in ("list", "dict") and mismatch.key is None
            return not is_container or not self._is_all_written()
        return mismatch.lacks_key and _is_empty(value)

    def _has_all_its_keys(self, use: Use, mismatch: Mismatch) -> bool:
        root = use.root
        if root.name in self._task.register:
            return False
        if not _is_a_result(use):
            return self._is_all_written()
        assert root.setter is not None
        # `members.py` knows the keys of a single result.
        is_of_loop = mismatch.value.at("results") is not None and root.setter[0].loop is not None
        return is_of_loop and not root.path

    def _wrong_type(self, mismatch: Mismatch) -> Finding:
        met, kind = mismatch.met, article(mismatch.value.kind)
        made_at = mismatch.made_at if met.use else None
        return finding_at(
            self._stop,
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

    def _missing_key(self, use: Use, mismatch: Mismatch) -> Finding:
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
            self._stop,
            place,
            MISSING_KEY,
            f"`{use.label}` has no key `{key}`" + f", only {listed}" * (not _is_a_result(use)),
            fix=fix,
            remedies=tuple(remedies),
            variable=use.root.label,
            label="asks for it",
            related=related(use.root.place, "made here"),
        )

    def _of_other_error(self) -> Hazard | None:
        """Only if nothing went into it but values that the project has written out in full."""
        path, values = self._evaluation.path, (use.value for use in self._uses())
        if self._evaluation.clause is not None or not self._is_all_written():
            return None
        if is_about_a_missing_library(self._evaluation.error or ""):
            return None
        raised = self._site.operation.raised if self._site else None
        is_about_type = self._evaluation.fault == "not a bool" or self._evaluation.attempt is None
        is_about_type = is_about_type or (raised is not None and raised.cause == "TypeError")
        if not is_about_type and any(value is None or _is_empty(value) for value in values):
            return None
        if any(read.value.kind == "undefined" for read in self._reads()) and not self._site:
            return None
        if path == ("action",) and not self._failed:
            name = self._stop.file_name
            if self._task.short_action not in _LOAD_A_FILE or not name or name.is_template:
                return None
        place = self._site.place if self._site else self._place_of_part()
        message = f"Ansible fails here: {summary_of(self._evaluation.error or '').rstrip('.')}"
        finding = finding_at(self._stop, place, FAILING, message, fix="")
        if path == ("action",) and self._task.short_action == "include_tasks":
            # The controller fails here and no task does, so no run would show it.
            name = self._stop.file_name
            if name and not self._vocabulary.has_tasks_in(name.text or ""):
                return Hazard(finding, self._stop, Trigger(is_known=False), "stands")
        hazard = self._conditional(finding)
        return hazard and replace(hazard, unconfirmed="goes")

    def _conditional(self, finding: Finding) -> Hazard | None:
        uses = self._uses()
        pinned = {use.name for use in uses}
        attempt = self._evaluation.attempt
        fixed = pinned | self._stop.local_names
        trigger = trigger_for(self._stop, self._conditions(), pinned=fixed, attempt=attempt)
        route, index = self._stop.route, self._stop.index
        # With no variable to point to, only a run can show that the values are the project's.
        is_steady = pinned and not any(route.assignments_before(name, index) for name in pinned)
        unconfirmed: Unconfirmed = "stands" if is_steady and self._is_all_written() else "goes"
        if self._stop.is_astray and unconfirmed == "stands":
            unconfirmed = "warns"
        return self._hazard(finding, trigger, unconfirmed, pinned)

    def _hazard(
        self, finding: Finding, trigger: Trigger | None, unconfirmed: Unconfirmed, names: set[str]
    ) -> Hazard | None:
        if trigger is None:
            return None
        operation = self._site.operation if self._site else None
        return Hazard(
            finding, self._stop, trigger, unconfirmed, operation=operation, names=frozenset(names)
        )

    # What went into the failure

    def _reads(self) -> Iterator[VariableRead]:
        return (read for render in self._renders for read in render.reads)

    def _uses(self) -> list[Use]:
        if self._site:
            return lineage.dependencies(self._site.uses)
        return lineage.dependencies(lineage.uses_of(self._trace, self._task, self._renders))

    def _may_rest_on_a_stand_in(self) -> bool:
        given = {name.partition(".")[0] for name, _ in self._evaluation.stand_ins}
        if self._evaluation.made_up_items:
            given |= self._stop.loop_names
        if given and (self._site is None or "hostvars" in given):
            return True
        uses = self._uses()
        # A name that is masked may be that of anything, and so may one that was not traced.
        if any(MASK in name for name in (*given, *(use.name for use in uses))):
            return True
        return bool(given) and (not uses or any(use.name in given for use in uses))

    def _is_all_written(self) -> bool:
        """Whether no fact, result or lookup went into it."""
        for use in self._uses():
            if use.setter and use.setter[0].short_action not in _SET_BY_THE_PROJECT:
                return False
            is_of_ansible = use.name.startswith("ansible_") or use.name in _OF_THE_INVENTORY
            if is_of_ansible or use.name in self._task.register or use.host:
                return False
            if use.layer and use.layer.source in ("facts", "magic"):
                return False
            if use.production and jinja.calls_a_lookup(use.production.render.text):
                return False
        operations = [site.operation for site in self._site.ancestry()] if self._site else []
        has_lookup = not self._site and any(jinja.calls_a_lookup(r.text) for r in self._renders)
        return not has_lookup and all(operation.kind != "lookup" for operation in operations)

    def _is_at_its_own_line(self) -> bool:
        """A piece may fail in a statement that it only borrows, and that has a piece of its own."""
        assert self._site is not None
        path, operation = self._evaluation.path, self._site.operation
        is_in_piece = path[0] == "branch" and operation.render == self._evaluation.renders[0]
        return not is_in_piece or operation.file is not None or operation.line >= int(path[2])

    def _conditions(self) -> list[Condition]:
        stop, evaluation = self._stop, self._evaluation
        found = list(stop.conditions_before(evaluation))
        origin = self._renders[0].origin if self._renders else None
        if evaluation.path[0] == "branch" and origin:
            # For a variable's template, the way to where the variable is read.
            every = stop.route.references_at(stop)
            reads = (r.through for r in every if r.origin == origin and r.through)
            found = next((list(read.conditions) for read in reads), found)
        return found + stop.branches_around(evaluation)

    def _place(self, render: Render, offset: int, text: str = "") -> Place | None:
        if render.origin is None:
            return self._place_of_part()
        return self._trace.sources.in_template(render.origin, text or render.text, offset)

    def _place_of_part(self) -> Place | None:
        sources, (keyword, *path) = self._trace.sources, self._evaluation.path
        origin: Origin | None = self._evaluation.origin
        if origin and origin.line:
            return sources.of_text(origin)
        if keyword in ("action", "branch"):
            return sources.in_task(self._task, None, ("src",))
        return sources.in_task(self._task, None if keyword == "args" else str(keyword), tuple(path))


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
        return root.setter[0].short_action in ("setup", "gather_facts")
    return root.name == "ansible_facts" or (root.layer is not None and root.layer.source == "facts")
