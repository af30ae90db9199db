"""What is said of the causes for which a name or a key is absent. The rows are as in `words.py`."""

_GUARD = "read it only when {}, or add a `default`"

SCOPE = {
    "other_host": (
        "task `{task}` set it for {other} only",
        "read `hostvars['{other}'].{key}`",
        "asks for it",
        "set for another host",
    ),
    "other_inventory": (
        "{other} has it, from {source}",
        "define it for this host too, or read `hostvars['{other}'].{key}`",
        "asks for it",
        "defined for another host",
    ),
    "other_group": (
        "it is defined for `{entity}`, which does not apply to {host}",
        "define it for this host too, or check the name of the group or file",
        "asks for it",
    ),
    "not_in_hostvars": (
        "it comes from {source}, and `hostvars` holds no variables of a play, role or task",
        "read it directly, or define it in the inventory or with `set_fact`",
        "asks `hostvars` for it",
    ),
    "other_play": (
        "it is a variable of another play, and ends with that play",
        "define it in this play too, in the inventory, or with `set_fact`",
        "asks for it",
    ),
    "other_role": (
        "it belongs to the role `{role}`, whose variables do not reach this task",
        "include the role with `public: true` first, or define it in the inventory",
        "asks for it",
    ),
    "other_task": (
        "it is in the `vars` of another task, block or role, and ends there",
        "move it to the play's `vars`, or set it with `set_fact`",
        "asks for it",
    ),
    "unloaded": (
        "it is in a file that was not loaded for this task",
        "load the file with `vars_files` or `include_vars`",
        "asks for it",
    ),
    "argument": ("it is an argument of the task", "read it from `self._task.args`", "asks for it"),
    "no_context": (
        "the template that reads `{key}` is brought in without context, and so sees no variables",
        "end the `{statement}` with `with context`",
        "passes no variables on",
        "does not reach the other template",
    ),
    "jinja_scope": (
        "the template has it only inside a `{scope}`",
        "set it outside, or pass it on as an argument",
        "asks for it",
        "lasts only in its own scope",
    ),
    "jinja_file": (
        "another template sets it, and an `{statement}` does not bring that back",
        "write `{{% from ... import {key} %}}`",
        "keeps its names to itself",
        "set here",
    ),
    "jinja_unset": (
        "the template's `set` for it did not run before, or does not reach here",
        "set it before it is read, on every way through the template",
        "asks for it",
        "set here",
    ),
    "lost_set": (
        "the `set` of `{name}` is inside a loop, and lasts for that pass only",
        "keep it in a `namespace()`, or work it out with filters",
        "lasts for one pass",
        "does not see it",
    ),
    "inner_item": (
        "the loop of task `{task}` hides the `{item}` of the loop around it",
        "give the outer loop a `loop_var` of its own, and read that",
        "reads the inner item",
        "the outer loop",
    ),
    "no_loop": (
        "task `{task}` has no loop that calls its item so",
        "give the task a `loop`, or read the name that its `loop_var` gives",
        "asks for it",
    ),
    "nested": (
        "it is further down, at `{path}`",
        "read `{path}`, or move the key up if it is indented too far",
        "asks for it",
        "this has it",
    ),
    "looped_result": (
        "task `{task}` has a loop, so each item's result is in `results`",
        "loop over `{result}.results`, and read `item.{key}`",
        "asks for it",
        "registered here",
    ),
}
WHO_RAN = {
    "skipped": (
        "task `{task}` would set it, but was skipped",
        "check this condition, give `{key}` a default, or read it under the same condition",
        "did not hold",
        "skipped",
    ),
    "skipped_setter": (
        "task `{task}` would set `{name}`, but was skipped",
        "check this condition",
        "did not hold",
        "skipped",
    ),
    "skipped_result": (
        "task `{task}` was skipped, and a skipped task registers only that",
        _GUARD.format("the result `is not skipped`"),
        "asks for it",
        "skipped",
    ),
    "skipped_is_defined": (
        "`{name}` is defined although task `{task}` was skipped, since that is registered too",
        "ask whether it `is skipped`",
        "it is always defined",
        "skipped",
    ),
    "failed_result": (
        "task `{task}` failed, and the play went on",
        _GUARD.format("the result `is succeeded`"),
        "asks for it",
        "failed",
    ),
    "not_run": (
        "the task that sets it had not run for {host}",
        "check the tags, includes and order that lead to that task, or give it a default",
        "did not run",
    ),
    "check_mode": (
        "the module of task `{task}` skipped itself, as one does in check mode",
        "give the task `check_mode: false` if it changes nothing",
        "registers only that it was skipped",
    ),
    "run_once_skipped": (
        "task `{task}` runs once, so only {first} was asked this, and it was skipped for all hosts",
        "take out `run_once`, or pick the host with `delegate_to` in place of `when`",
        "is asked of the first host only",
        "runs once",
    ),
    "run_once": (
        "task `{task}` ran once, so {host} has the `{name}` that was made for {first}",
        "take out `run_once`",
        "gives all hosts one value",
        "set here",
    ),
    "delegated": (
        "task `{task}` was delegated to it, but kept the facts for {first}",
        "add `delegate_facts: true`, or read the fact of {first}",
        "does not move the facts",
    ),
    "delegated_away": (
        "task `{task}` set it for the host that it was delegated to",
        "read it from that host's `hostvars`, or take out `delegate_facts`",
        "gives the facts to the delegate",
    ),
    "foreign_facts": (
        "`{name}` is a fact of the delegate, which task `{task}` stored for {first}",
        "add `delegate_facts: true`",
        "replaces the host's own facts",
    ),
    "not_gathered": (
        "its facts were not gathered",
        "gather them, or run `setup` first",
        "no facts are gathered",
    ),
    "peer_not_gathered": (
        "no play has gathered its facts",
        "gather them in a play before this one, or with `setup` and `delegate_facts`",
        "asks for another host's fact",
        "this play gathers only for its own hosts",
    ),
    "subset": (
        "only some of its facts were gathered",
        "gather the subset that has it",
        "may leave it out",
    ),
}
SPELLING = {
    "misspelt": ("it has `{near}`", "spell the two alike", "is spelt differently", "this is there"),
    "similar": (
        "the nearest name that it has is `{near}`",
        "read `{near}`, or define `{key}`",
        "asks for it",
        "this is there",
    ),
    "no_such_fact": (
        "it is not among the facts that were gathered",
        "add a `default`",
        "asks for it",
    ),
    "unread_override": (
        "nothing reads `{near}`, so the default of `{key}` stands",
        "spell the two alike",
        "is never read",
        "this stands",
    ),
    "fact_prefix": (
        "a name in `ansible_facts` has no `ansible_` before it",
        "read `ansible_facts.{near}`",
        "asks for it",
    ),
    "sibling": (
        "`{other}` has one",
        "give it a `{key}` too, or add a `default` where it is read",
        "lacks it",
        "this has it",
    ),
    "no_key": (
        "its keys are {keys}",
        "give it a `{key}`, or allow for its absence where it is read",
        "asks for it",
        "made here",
    ),
    "nowhere": (
        "no definition of it was found in the project",
        "define it, pass it with `-e`, or add a `default`",
        "asks for it",
    ),
}
