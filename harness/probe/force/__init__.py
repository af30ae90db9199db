"""A run in which Ansible evaluates every expression of every task, whatever the conditions say.

It takes the place of the strategy, in a run of its own, so the ordinary run is not touched.
"""


def install() -> None:
    """Hook this run's process. A warm server stays unhooked."""
    from ansible.executor.playbook_executor import PlaybookExecutor

    from .. import settings
    from ..accelerate import copies, lazy_variables, readings, renders, templates
    from ..patching import after
    from . import containers, repeats, shortcuts, stand_ins, walk

    templates.install()
    readings.watch_all()
    if settings.accelerate:
        copies.install()
        lazy_variables.install()
        containers.install()
        renders.install()
        shortcuts.install()
        repeats.load()
        after(PlaybookExecutor, "run")(lambda *_call, **_keywords: repeats.pass_on_code())
    stand_ins.install()
    walk.install()
