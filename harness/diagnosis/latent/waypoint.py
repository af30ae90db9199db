"""One visit of a task in a forced run: what must hold to get there, and the variables it met."""

import re
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from jinja2 import nodes

from harness.source import jinja, yaml
from harness.source.jinja_reads import own_names
from harness.source.plugin_names import OBJECTING
from harness.trace.events import Evaluation, Layer, Render, TaskRun, Variable
from harness.trace.values import Value, ValuePath

if TYPE_CHECKING:
    from harness.diagnosis.latent.route import Route

_SET_BY_TASKS = frozenset({"set_fact", "runtime", "include_vars"})
_ENDINGS = frozenset({"end_play", "end_host", "end_role", "end_batch"})
_TRUTHS = {"true": True, "item": True, "false": False}
_ONE_GAP = re.compile(r"(?:.*/)?([^{}/]*)\{\{([^{}]+)\}\}([^{}/]*)")


class Condition(NamedTuple):
    """An expression that must have this truth, in the variables of a stop."""

    text: str
    truth: bool
    stop: "Waypoint"
    # The names that the template around it makes for itself.
    own_names: frozenset[str] = frozenset()


class Assignment(NamedTuple):
    """A task gives a variable a value. A registered result has no `value`."""

    stop: "Waypoint"
    value: Value | None


@dataclass(eq=False)
class Waypoint:
    route: "Route" = field(repr=False)
    index: int
    task: TaskRun
    # The includes that it lies in, the outermost first.
    includes: "list[Waypoint]" = field(repr=False)
    _layers: dict[str, Layer | None] = field(default_factory=dict, repr=False)
    _observed: dict[int | None, dict[str, bool]] = field(default_factory=dict, repr=False)

    # As it is written

    def keyword(self, name: str) -> yaml.Node | None:
        """As it is written on the task, or else on the nearest block or include around it."""
        own = (yaml.at(owner, name) for owner in self._written)
        return next(filter(None, own), None) or (
            self.includes[-1].keyword(name) if self.includes else None
        )

    def is_on(self, name: str) -> bool | None:
        """A keyword's truth. One that is worked out counts as true."""
        node = self.keyword(name)
        if node is None:
            return None
        return str(node.value).lower() not in ("false", "no", "off")

    @cached_property
    def _written(self) -> list[yaml.Node]:
        """The task's mapping, and then those of the blocks around it."""
        origin = self.task.origin
        if origin is None or not origin.line:
            return []
        return self.route.owners_in(origin.file).get(origin.line, [])

    @cached_property
    def may_fail(self) -> bool:
        """Whether its author allows for a failure."""
        rescue = None if "rescued" in self.needs else self.keyword("rescue")
        return bool(self.is_on("ignore_errors")) or (rescue is not None and _recovers(rescue))

    @property
    def is_barrier(self) -> bool:
        """Whether it is there to stop a run."""
        action = self.task.short_action
        if action == "meta":
            return any(leaf.text in _ENDINGS for leaf in self.task.raw_args.leaves())
        return action in OBJECTING and not self.may_fail

    # The way to it

    @cached_property
    def needs(self) -> frozenset[str]:
        """The kinds of what else a run needs to get here, such as `notified`."""
        kinds = frozenset(need.kind for first in self.task.evaluations[:1] for need in first.needs)
        if self.choice or any(include.choice for include in self.includes):
            return kinds - {"included"}
        return kinds

    @property
    def has_empty_loop(self) -> bool:
        """Whether its loop has no item, for a reason that no condition here stands for."""
        needs = (need.kind for evaluation in self.task.evaluations[:3] for need in evaluation.needs)
        return self.task.loop is not None and not self.loop and "item" in needs

    @property
    def is_astray(self) -> bool:
        """Whether only forcing led here, so that what a real run would do first is not known."""
        return self.stray_file is not None

    @cached_property
    def stray_file(self) -> str | None:
        """The file around it that no task was seen to include or render."""
        if self.includes and self.includes[-1].stray_file:
            return self.includes[-1].stray_file
        is_stray = not self.needs.isdisjoint({"included", "rendered"})
        return self.task.origin.file if is_stray and self.task.origin else None

    @cached_property
    def chooser(self) -> "Waypoint | None":
        """The task that names this one's file, or may name this template, by a variable."""
        origin = self.task.origin
        if origin is None:
            return None
        others = self.includes[-1:] if origin.line else self.route.choosing_templates
        return next((other for other in others if other._choice_of(origin.file)), None)

    @cached_property
    def choice(self) -> tuple[Condition, ...]:
        """`mode == 'ha'` for a task in `setup-ha.yml`, which `setup-{{ mode }}.yml` includes."""
        origin = self.task.origin
        return self.chooser._choice_of(origin.file) if self.chooser and origin else ()

    def _choice_of(self, file: str) -> tuple[Condition, ...]:
        written = self.file_name
        parts = _ONE_GAP.fullmatch(written.text or "") if written and not self.task.loop else None
        if parts is None or not parts[1] + parts[3]:
            return ()
        pattern = rf"{re.escape(parts[1])}([\w.-]+){re.escape(parts[3])}"
        chosen = re.fullmatch(pattern, file.rpartition("/")[2])
        if chosen is None:
            return ()
        return (Condition(f"({parts[2].strip()}) | string == '{chosen[1]}'", True, self),)

    @property
    def file_name(self) -> Value | None:
        """Of the file that it includes, loads or renders, as that is written."""
        written = self.task.raw_args
        return written.at("src") or written.at("file") or written.at("_raw_params")

    @cached_property
    def loop(self) -> tuple[Condition, ...]:
        """That it has an item, if it loops over one expression."""
        loop = self.task.loop
        if loop and loop.kind == "list" and len(loop.members or ()) == 1:
            loop = loop.at(0) if self.task.loop_with in ("items", "flattened") else None
        if loop is None or loop.text is None or sole_expression(loop.text) is None:
            return ()
        if self.task.loop_with not in (None, "items", "list", "dict", "flattened"):
            return ()
        return (Condition(loop.text, True, self),) if loop.is_template else ()

    def loop_giving(self, name: str) -> "Waypoint | None":
        """This task or the nearest include around it, if its loop has a variable of this name."""
        loops = (one for one in (self, *self.includes[::-1]) if one.task.loop)
        return next((one for one in loops if name == (one.task.loop_var or "item")), None)

    def source_of_items(self, path: ValuePath) -> "Waypoint | None":
        """For `item.rc` in a loop over `builds.results`, the task that registers `builds`."""
        is_of_result = path[0] == (self.task.loop_var or "item") and len(path) > 1
        node = sole_expression(self.loop[0].text) if is_of_result and self.loop else None
        looped = jinja.path_of(node, through_default=True)
        if looped is None or looped[1:] != ("results",):
            return None
        for made in self.route.assignments_before(str(looped[0]), self.index)[:1]:
            task = made.stop.task
            if made.value is None and task.loop and path[1] != (task.loop_var or "item"):
                return made.stop
        return None

    def listed(self, *keyword: str) -> tuple[Condition, ...]:
        """The entries of `when`, with those that it inherits, or of another list of conditions."""
        texts = {
            evaluation.path: evaluation.text
            for evaluation in self.task.evaluations
            if evaluation.is_condition and evaluation.path[:-1] == keyword
            if evaluation.clause is None
        }
        return tuple(Condition(text, True, self) for text in texts.values())

    @cached_property
    def when(self) -> tuple[Condition, ...]:
        return self.listed("when")

    @cached_property
    def approach(self) -> tuple[Condition, ...]:
        """What must hold for Ansible to come to the task at all, if only to skip it."""
        outer = self.includes[-1] if self.includes else self.chooser
        return (*outer.conditions, *self.choice) if outer else ()

    @cached_property
    def conditions(self) -> tuple[Condition, ...]:
        """What must hold for the task to run."""
        return (*self.approach, *self.loop, *self.when)

    @cached_property
    def general_conditions(self) -> tuple[Condition, ...]:
        """Those that are not about an item of its loop."""
        if self.task.loop is None:
            return self.conditions
        loop_var = self.task.loop_var or "item"
        parts = (
            condition._replace(text=text)
            for condition in self.conditions
            for text in _apart_from(loop_var, condition.text)
        )
        return tuple(parts)

    def conditions_before(self, evaluation: Evaluation) -> tuple[Condition, ...]:
        """What must hold for a real run to evaluate this part of the task."""
        keyword, number = evaluation.path[0], evaluation.path[-1]
        if evaluation.attempt is None:
            # Ansible lets a loop fail in a task that it would skip, if no item is to blame.
            return tuple(c for c in self.general_conditions if c not in self.loop)
        if evaluation.is_condition and isinstance(number, int):
            path = evaluation.path[:-1]
            listed = self.when if keyword == "when" else self.listed(*map(str, path))
            start = (*self.approach, *self.loop) if keyword == "when" else self.conditions
            return (*start, *listed[:number])
        return self.conditions

    def branches_around(self, evaluation: Evaluation) -> list[Condition]:
        """For a clause or a piece of a template, what the rest of that asks for."""
        known = {condition.text for condition in self.conditions}
        found = []
        for need in evaluation.needs:
            if need.kind == "item" and any(need.text in text for text in known):
                continue
            if need.kind in _TRUTHS and need.text and need.text not in known:
                found.append(Condition(need.text, _TRUTHS[need.kind], self, self.local_names))
        return found

    # What it met

    @cached_property
    def local_names(self) -> frozenset[str]:
        """Those that its templates make for themselves."""
        return frozenset().union(*map(own_names, self.renders))

    @cached_property
    def loop_names(self) -> set[str]:
        """The variables that its own loop gives, and those of the includes around it."""
        names = set(self.includes[-1].loop_names) if self.includes else set()
        if self.task.loop:
            counter = yaml.at(self.keyword("loop_control"), "index_var")
            names |= {self.task.loop_var or "item", *([str(counter.value)] if counter else [])}
        return names

    @cached_property
    def renders(self) -> dict[str, Render]:
        """The first render of each text."""
        return {render.text: render for render in reversed(self.task.renders)}

    def variable(self, name: str) -> Variable | None:
        """As this task read it, or else the nearest task that did."""
        return self.route.variable_near(name, self.index)

    def lacks(self, name: str) -> bool:
        """Whether Ansible found no value for a variable that is not one of its own."""
        if name.startswith(("ansible_", "template_")) or name in ("hostvars", "vars", "omit"):
            return False
        return name in self.undefined and name not in self.loop_names

    @cached_property
    def undefined(self) -> set[str]:
        is_defined: dict[str, bool] = {}
        for evaluation in self.task.evaluations:
            given = {name.partition(".")[0] for name, _ in evaluation.stand_ins}
            # The tries that found these undefined are not in the trace.
            for name in () if evaluation.supposes else given:
                is_defined.setdefault(name, False)
            for render in self.task.renders[slice(*evaluation.renders)]:
                for read in render.reads:
                    if read.host is None and read.name not in given:
                        has_value = read.value.kind != "undefined" or read.missing_from is not None
                        is_defined[read.name] = is_defined.get(read.name) or has_value
        undefined = (name for name, has_value in is_defined.items() if not has_value)
        return {name for name in undefined if not getattr(self.task.variable(name), "layers", ())}

    def written_layer(self, name: str) -> Layer | None:
        """The definition that holds if no task sets the variable."""
        if name not in self._layers:
            variable = None if name in self.undefined else self.variable(name)
            layers = reversed(variable.layers) if variable else ()
            written = (layer for layer in layers if layer.source not in _SET_BY_TASKS)
            self._layers[name] = next(written, None)
        return self._layers[name]

    def observed(self, attempt: int | None) -> dict[str, bool]:
        """The truth that Ansible found for each condition and clause, by `spelled`."""
        if attempt not in self._observed:
            found = self._observed[attempt] = {}
            for evaluation in self.task.evaluations:
                is_plain = not (evaluation.stand_ins or evaluation.supposes)
                is_own = evaluation.attempt in (attempt or 0, None) and evaluation.truth is not None
                is_loop = evaluation.attempt is None and self.loop
                text = self.loop[0].text if is_loop else evaluation.text
                if is_plain and is_own and (node := sole_expression(text)):
                    found.setdefault(spelled(node), bool(evaluation.truth))
        return self._observed[attempt]


@lru_cache(maxsize=8192)
def sole_expression(text: str) -> nodes.Expr | None:
    """What a condition is, or a template that is one `{{ }}` and nothing else."""
    template = jinja.parse(text.strip()) if text.strip() else None
    match template.tree.body if template else None:
        case [nodes.Output(nodes=[node])] if not isinstance(node, nodes.TemplateData):
            return node
    return None


@lru_cache(maxsize=8192)
def spelled(node: nodes.Node) -> str:
    """Equal for two expressions that differ only in spaces, quotes and brackets."""
    return repr(node)


def _recovers(rescue: yaml.Node) -> bool:
    """Many only clean up, and then fail in their own words."""
    for _, task in yaml.entries(rescue):
        fails = yaml.at(task, "fail") or yaml.at(task, "ansible.builtin.fail")
        if fails and not yaml.at(task, "when"):
            return False
    return True


def _apart_from(name: str, condition: str) -> list[str]:
    """The condition if it does not have the name, or else what stands before an `and` with it."""
    if not jinja.mentions(condition, name):
        return [condition]
    template = jinja.parse(condition)
    match template.outputs if template else None:
        case [nodes.And(left=left)] if template:
            return _apart_from(name, template.source(left))
    return []
