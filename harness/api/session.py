"""Runs cases, keeping Ansible loaded from one run to the next."""

from collections.abc import Iterable, Sequence
from typing import Self

from harness.api.case import Case, to_cell
from harness.api.result import Result
from harness.environments import Target, resolve
from harness.errors import HarnessError, InputError
from harness.runner.matrix import Runner
from harness.runner.result import CellResult

Specs = str | Sequence[str]

# A server holds 50 to 100 MB.
KEPT_SERVERS = 6


class Session:
    """A context manager; leaving it ends every process that it started."""

    def __init__(self, *, requirements: Sequence[str] = (), jobs: int | None = None) -> None:
        self._requirements = [requirements] if isinstance(requirements, str) else requirements
        self._runner = Runner(jobs, warm=True, kept_servers=KEPT_SERVERS)
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def close(self) -> None:
        self._closed = True
        self._runner.close()

    def run(self, case: Case, ansible: str = "current") -> Result:
        """Run on one release. Raises `HarnessError` if the case could not run at all."""
        (result,) = self._open_runner().run([to_cell(case, self._one(ansible))])
        return checked(result)

    def matrix(self, cases: Case | Iterable[Case], ansible: Specs = "current") -> list[Result]:
        """Each case on each release, in that order. What cannot run has the outcome `error`."""
        targets = resolve(ansible, self._requirements)
        cases = [cases] if isinstance(cases, Case) else cases
        cells = [to_cell(case, target) for case in cases for target in targets]
        return [Result(result) for result in self._open_runner().run(cells)]

    def _one(self, spec: str) -> Target:
        first, *others = resolve(spec, self._requirements)
        if others:
            raise InputError(f"{spec} names {len(others) + 1} releases, and one is needed here.")
        return first

    def _open_runner(self) -> Runner:
        if self._closed:
            raise InputError("This session is closed.")
        return self._runner


def checked(result: CellResult) -> Result:
    """A run that never happened must not be taken for one that failed."""
    __tracebackhide__ = True
    public = Result(result)
    if result.outcome == "error":
        raise (InputError if result.is_bad_input else HarnessError)(public.error)
    return public


def run(case: Case, ansible: str = "current", *, requirements: Sequence[str] = ()) -> Result:
    """`Session.run`, in a session of its own."""
    with Session(requirements=requirements) as session:
        return session.run(case, ansible)


def matrix(
    cases: Case | Iterable[Case], ansible: Specs = "current", *, requirements: Sequence[str] = ()
) -> list[Result]:
    """`Session.matrix`, in a session of its own."""
    with Session(requirements=requirements) as session:
        return session.matrix(cases, ansible)
