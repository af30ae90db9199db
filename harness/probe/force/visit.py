"""Evaluates all the parts of one task on one host, and writes them as that task's event."""

from __future__ import annotations

import contextlib
import functools
import os
import types
from typing import Any, NamedTuple

from .. import record, settings, stream
from ..accelerate import fingerprints, readings
from ..accelerate.fingerprints import Sources
from ..observe import precedence
from ..observe import tasks as observer
from ..observe.errors import message_of
from ..observe.origins import origin_of, origin_of_task, real_path
from ..recorded import short_name
from ..shapes import children, has_tags, kind_of, snapshot
from . import includes, repeats, thinning
from .branches import Branches
from .conditions import Conditions
from .consequences import Consequences, Stage
from .engine import LABELS_CAN_FAIL, OMITTED, Engine, as_module_result
from .evaluations import Evaluations, Needs
from .loop_items import made_up_items
from .stand_ins import StandIns

MOST_ITEMS = 20
MOST_ITEMS_INCLUDED = 3
_DEEPEST_MADE_UP = 2

_KEYWORDS = (
    *("become", "become_user", "become_method", "environment", "ignore_errors", "no_log"),
    *("run_once", "check_mode", "retries", "delay", "notify", "remote_user", "connection"),
    *("async", "poll", "timeout", "throttle", "port", "diff", "become_flags", "become_exe"),
    *("delegate_facts", "ignore_unreachable", "any_errors_fatal"),
)
_OF_THE_RESULT = ("changed_when", "failed_when", "until")
_NO_ITEM = object()


class Included(NamedTuple):
    blocks: list[Any]
    needs: Needs


class Visit:
    """`needs` says what must hold, and does not now, for Ansible to come to this task."""

    def __init__(self, stage: Stage, files: includes.Files, task: Any, needs: Needs) -> None:
        self._stage = stage
        self._files = files
        self._task = task
        self._needs = needs
        self._action = short_name(task.action)
        self._engine = Engine(task, stage.host, stage.play_context, stage.variable_manager)
        self._included: list[Included] = []
        self._consequences: list[repeats.Consequence] = []
        self._is_forced = False
        self._lacks_items = False
        # The items of a list that is written out, and that only stand-ins let Ansible render.
        self._listed: list[Any] = []

    def run(self) -> list[Included]:
        """Returns what the task includes, for the caller to visit next."""
        self._search_path = self._files.search_path(self._task)
        self._occasion = self._occasion_here()
        borrowed = repeats.to_borrow(self._occasion)
        if borrowed:
            self._repeat(borrowed, is_borrowed=True)
            is_storing = any(method == "store" for method, _ in self._consequences)
            variables = self._variables()[0] if is_storing else {}
        else:
            variables, problem = self._variables()
            self._repeat_or_evaluate(variables, problem)
        consequences = Consequences(self._stage, self._files, self._task, variables)
        for method, arguments in self._consequences:
            if method != "include":
                getattr(consequences, method)(*arguments)
        return self._included

    def _variables(self) -> tuple[dict[str, Any], str | None]:
        """With the reason, if there are none."""
        stage, own = self._stage, {"ansible_search_path": self._search_path}
        try:
            variables = stage.variable_manager.get_vars(stage.play, stage.host, self._task)
        except Exception as error:
            return own, f"its variables cannot be gathered: {message_of(error)}"
        variables.update(own)
        return variables, None

    def _repeat_or_evaluate(self, variables: dict[str, Any], problem: str | None) -> None:
        sources = Sources(variables, precedence.newest_task_scope, self._stage.passed_over)
        earlier = None if problem else repeats.to_repeat(self._occasion, sources)
        if earlier:
            self._repeat(earlier, is_borrowed=False)
        else:
            self._evaluate(variables, sources, problem)

    def _occasion_here(self) -> repeats.Occasion:
        """All that decides the visit, other than what it reads."""
        task, digest_of = self._task, fingerprints.digest_of
        own = [getattr(task, "_ds", None), task.args, task.name, task.action, task.loop]
        # As one text, since each play lists the same collections in a place of its own.
        collections = " ".join(getattr(task, "collections", None) or ())
        inherited = [task.delegate_to, task.no_log, str.__str__(collections)]
        role = task._role and task._role._role_path
        spelled = fingerprints.spelled([*own, *inherited])
        written = digest_of((spelled, origin_of_task(task), self._stubs()))
        conditions = list(map(fingerprints.of_value, task.when))
        reached = digest_of((role, conditions, includes.own_folders(task), self._needs))
        is_loading = self._action == "include_vars" or includes.is_include(task)
        if is_loading and has_tags(str(task.args)):
            return repeats.Occasion(written, reached, conditions, turn="")
        variants = [text for kind, text in self._needs if kind == "made up"]
        turn = digest_of((written, str(self._stage.host.name), variants))
        return repeats.Occasion(written, reached, conditions, turn)

    def _stubs(self) -> list[Any]:
        """Those that may answer for the task. An action plugin may call any module."""
        is_builtin = "." not in self._task.action.replace("ansible.builtin.", "")
        is_module = is_builtin and self._action not in ("gather_facts", "template")
        found: list[Any] = []
        for stub in settings.stubs:
            is_for_another = (
                is_module and short_name(stub["module"] or self._action) != self._action
            )
            if not is_for_another and stub["task"] in (None, self._task.name or self._task.action):
                # One that gives results in turn makes each visit unlike any other.
                turn = stub["results"] and os.urandom(8).hex()
                found.append((stub, turn, stub["host"] and self._stage.host.name))
        return found

    def _repeat(self, earlier: repeats.Remembered, *, is_borrowed: bool) -> None:
        where = observer.setting_of(self._task, self._stage.host)
        stream.emit("repeat", visit=earlier.identity, is_borrowed=is_borrowed, **where)
        self._files.rendered.update(earlier.rendered)
        self._consequences = repeats.consequences_of(earlier)
        for method, parts in self._consequences:
            if method == "include":
                arguments, own, needs = parts
                # The first visit has said what is wrong with it.
                with contextlib.suppress(Exception):
                    self._included.append(
                        Included(self._files.load(self._task, arguments, own, needs), needs)
                    )

    def _evaluate(self, variables: dict[str, Any], sources: Sources, problem: str | None) -> None:
        stage = self._stage
        executor = types.SimpleNamespace(
            _task=self._task,
            _host=self._stage.host,
            _job_vars=variables,
            _play_context=self._stage.play_context,
        )
        heading = observer.begin_task(executor)
        assert record.current is not None
        self._seen = record.current
        self._evaluations = Evaluations(self._seen)
        self._conditions = Conditions(self._engine, self._evaluations, stage.passed_over)
        self._branches = Branches(self._engine, self._evaluations, self._seen)
        self._registers = heading["register"]
        with readings.taken() as reading:
            try:
                if not problem and not includes.is_static(self._task):
                    self._run_items(executor, variables)
            except Exception as error:
                # One odd task must not cost the rest. The exception's text might quote a secret.
                problem = f"forcing failed on it with {type(error).__name__}"
            readings.note_outcome(self._seen, self._evaluations.events)
            readings.note_files_outside(includes.own_folders(self._task))
        self._files.rendered.update(map(real_path, reading.rendered))
        if problem:
            self._evaluations.give_up(problem)
        else:
            heading["visit"] = repeats.remember(
                self._occasion, sources, reading, self._consequences
            )
        if settings.accelerate:
            thinning.thin_out(self._seen)
        observer.end_task(executor, {**heading, "evaluations": self._evaluations.events}, {})

    def _run_items(self, executor: Any, variables: dict[str, Any]) -> None:
        items, needs = self._items(variables)
        results = []
        for index in range(len(items)):
            own = self._loop_variables(items, index)
            variables = {**variables, **own}
            observer.begin_attempt(executor, variables)
            result = self._attempt(variables, own, needs)
            observer.end_attempt(executor, result)
            results.append({**result, **own})
            if self._action == "set_fact":
                variables.update(result.get("ansible_facts", {}))
        if self._lacks_items and made_up_depth(needs) < _DEEPEST_MADE_UP:
            self._run_made_up_items(executor, variables, needs)
        if self._task.loop is not None:
            results = [{"changed": False, "failed": False, "skipped": False, "results": results}]
        if self._registers:
            self._consequences.append(("register", (self._registers, results[0], self._is_forced)))

    def _run_made_up_items(self, executor: Any, variables: dict[str, Any], needs: Needs) -> None:
        """No later task gets what these set."""
        name, kept = self._seen.loop_var or "item", len(self._consequences)
        listed = [("listed", item) for item in self._listed]
        for variant, item in (
            listed or made_up_items(self._task, name, self._files, variables).items()
        ):
            own = self._loop_variables([item], 0)
            observer.begin_attempt(executor, {**variables, **own})
            result = self._attempt({**variables, **own}, own, (*needs, ("made up", variant)))
            observer.end_attempt(executor, result)
        added = self._consequences[kept:]
        self._consequences[kept:] = [(way, parts) for way, parts in added if way == "include"]

    def _items(self, variables: dict[str, Any]) -> tuple[list[Any], Needs]:
        """A loop that gives no items gets one, which is undefined."""
        task, needs = self._task, self._needs
        if task.loop is None:
            return [_NO_ITEM], needs
        path = (f"with_{task.loop_with}" if task.loop_with else "loop",)
        found = self._evaluations.evaluate(
            self._engine.loop_items,
            variables,
            path=path,
            origin=origin_of(task.loop),
            needs=needs,
        )
        if found.fault or found.stand_ins or not found.value:
            self._lacks_items = found.fault != "refused"
            is_written_out = isinstance(task.loop, list) and not task.loop_with
            if is_written_out and not found.fault and not includes.is_include(task):
                self._listed = found.value[:MOST_ITEMS]
                return [], needs
            return [_NO_ITEM], (*needs, ("item", _expression_in(task.loop)))
        is_include = includes.is_include(task)
        return found.value[: MOST_ITEMS_INCLUDED if is_include else MOST_ITEMS], needs

    def _loop_variables(self, items: list[Any], index: int) -> dict[str, Any]:
        if items[index] is _NO_ITEM:
            return {}
        own = {self._seen.loop_var or "item": items[index]}
        index_var = getattr(self._task.loop_control, "index_var", None)
        if index_var:
            own[index_var] = index
        return own

    def _attempt(
        self, variables: dict[str, Any], own: dict[str, Any], needs: Needs
    ) -> dict[str, Any]:
        task, evaluate = self._task, self._evaluations.evaluate
        if task.delegate_to:
            site = {"path": ("delegate_to",), "origin": origin_of(task.delegate_to)}
            evaluate(self._engine.delegate, variables, needs=needs, **site)
        needs = self._conditions.evaluate(("when",), task.when, variables, needs)
        for keyword in _KEYWORDS:
            self._rendered((keyword,), getattr(task, "_ds", {}).get(keyword), variables, needs)
        if settings.salvages and LABELS_CAN_FAIL:
            label = getattr(task.loop_control, "label", None)
            self._rendered(("loop_control", "label"), label, variables, needs)
        arguments, is_whole = self._arguments(variables, needs)
        if includes.is_include(task):
            self._branches.evaluate(variables, needs)
            self._include(arguments if is_whole else None, variables, own, needs)
            return {}
        result = {"changed": False, "failed": False, **self._act(arguments, variables, needs)}
        self._branches.evaluate(variables, needs)
        facts = result.get("ansible_facts") or {}
        if self._action == "set_fact" or (facts and (is_whole or self._action != "include_vars")):
            self._consequences.append(("store", (facts, bool(needs))))
        self._is_forced = self._is_forced or bool(needs)
        variables = {**variables, **dict.fromkeys(self._registers, as_module_result(result))}
        for keyword in _OF_THE_RESULT:
            self._conditions.evaluate((keyword,), getattr(task, keyword) or [], variables, needs)
        return result

    def _arguments(self, variables: Any, needs: Needs) -> tuple[dict[str, Any], bool]:
        """The arguments that have a value without stand-ins, and whether all of them do."""
        written = dict(self._task.args)
        if self._action == "assert" and "that" in written:
            that = written.pop("that")
            if self._gives_a_list(that, variables):
                that = self._rendered(("args", "that"), that, variables, needs)[0]
            self._conditions.evaluate(("args", "that"), that, variables, needs)
        arguments, is_whole = {}, True
        for name, value in written.items():
            with self._seen.rendering_for("argument"):
                value, is_known = self._rendered(("args", str(name)), value, variables, needs)
            is_whole = is_whole and is_known
            if is_known and value is not OMITTED:
                arguments[name] = value
        for name in ("_variable_params", "_raw_params"):
            if kind_of(arguments.get(name)) == "dict":
                arguments.update(arguments.pop(name))
        self._seen.attempt["args"] = snapshot(arguments)
        return arguments, is_whole

    def _gives_a_list(self, value: Any, variables: Any) -> bool:
        if kind_of(value) != "str" or not value.startswith("{{"):
            return False
        render = functools.partial(self._engine.render, value)
        return (
            kind_of(self._evaluations.unrecorded(render, variables, StandIns("")).value) == "list"
        )

    def _rendered(
        self, path: tuple[Any, ...], value: Any, variables: Any, needs: Needs
    ) -> tuple[Any, bool]:
        """Renders each template in the value apart, so that one fault does not hide the next."""
        kind = kind_of(value)
        if kind in ("dict", "list"):
            parts = {
                key: self._rendered(
                    (*path, key if isinstance(key, int) else str(key)), member, variables, needs
                )
                for key, member in children(value)
            }
            kept = {key: part for key, (part, _) in parts.items() if part is not OMITTED}
            is_known = all(is_known for _, is_known in parts.values())
            return kept if kind == "dict" else list(kept.values()), is_known
        if kind != "str" or not has_tags(value):
            return value, True
        render = functools.partial(self._engine.render, value)
        outcome = self._evaluations.evaluate(
            render, variables, path=path, origin=origin_of(value), needs=needs
        )
        return outcome.value, not (outcome.fault or outcome.stand_ins)

    def _act(self, arguments: dict[str, Any], variables: Any, needs: Needs) -> Any:
        if self._action == "meta" or (self._action == "set_fact" and not arguments):
            return {}
        if self._action == "template":
            if "src" not in arguments:
                self._evaluations.give_up("which template it renders is not known")
                return {}
            arguments = {**arguments, "dest": arguments.get("dest") or "/unknown"}

        def run(variables: Any) -> Any:
            result = self._engine.run(arguments, variables)
            # A stub that the user wrote may well say that the module failed.
            if result.get("failed") and not (record.current and record.current.attempt["calls"]):
                raise RuntimeError(result.get("msg") or result.get("message"))
            return result

        outcome = self._evaluations.evaluate(run, variables, path=("action",), needs=needs)
        return outcome.value or {}

    def _include(
        self,
        arguments: dict[str, Any] | None,
        variables: Any,
        own: dict[str, Any],
        needs: Needs,
    ) -> None:
        self._consequences.append(("expect_files", (needs,)))
        if arguments is None:
            return
        loaded: list[Any] = []

        def load(_variables: Any) -> None:
            loaded.extend(self._files.load(self._task, arguments, own, needs))

        self._evaluations.once(load, variables, StandIns(""), path=("action",), needs=needs)
        parts = (part for block in loaded for part in block.block)
        if self._action == "include_role" and all(getattr(p, "implicit", False) for p in parts):
            # The role is not installed, so nothing else would evaluate what it is given.
            self._rendered(("vars",), self._task._ds.get("vars"), variables, needs)
        self._included.append(Included(loaded, needs))
        self._consequences.append(("include", (arguments, own, needs)))


def made_up_depth(needs: Needs) -> int:
    """How many of the loops around a task have a made-up item."""
    return sum(kind == "made up" for kind, _ in needs)


def _expression_in(loop: Any) -> str:
    """`users` for "{{ users }}". Empty if the loop is written in another way."""
    text = str(loop).strip() if kind_of(loop) == "str" else ""
    if text.startswith("{{") and text.endswith("}}") and text.count("{{") == 1:
        return text[2:-2].strip()
    return ""
