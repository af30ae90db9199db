"""Runs cells in parallel, on servers that are kept for as long as the runner is open."""

import importlib
import os
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Sequence
from typing import Protocol, Self

from harness.diagnosis import diagnose
from harness.environments import Target, ensure
from harness.errors import HarnessError, InputError
from harness.runner import invocation
from harness.runner.case import Case
from harness.runner.pool import PoolClosed, ServerPool
from harness.runner.prompts import Prompts
from harness.runner.result import Cell, CellResult
from harness.runner.schedule import Schedule
from harness.runner.server import ServerLost
from harness.trace.model import Trace
from harness.trace.reader import read_trace

_MOST_PASSING_COMPARED = 4
_NEEDED_AFTERWARDS = (
    "harness.runner.outcome",
    "harness.diagnosis.investigation",
    "harness.diagnosis.presenting",
    "jinja2",
)


class Progress(Protocol):
    def say(self, message: str) -> None: ...

    def advance(self) -> None: ...


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a matrix. `results` has the cells that had finished."""

    def __init__(self, results: list[CellResult]) -> None:
        self.results = results


class Runner:
    """A context manager; leaving it ends every process that it started.

    `warm` is True to keep a server for every configuration, for callers that will come back for
    more; False for none; and None to keep one where a call has several cells for it.
    """

    def __init__(
        self, jobs: int | None = None, *, warm: bool | None = None, kept_servers: int = 0
    ) -> None:
        self.jobs = jobs or os.cpu_count() or 1
        self._warm = warm
        self._pool = ServerPool(most_idle=max(self.jobs, kept_servers))
        self._prompts = Prompts()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._pool.close()

    def run_one(self, case: Case, target: Target) -> CellResult:
        return self.run([Cell(case, target)])[0]

    def run(self, cells: Iterable[Cell], progress: Progress | None = None) -> list[CellResult]:
        """Results in the order of the cells. A cell that cannot run has the outcome `error`."""
        cells = list(cells)
        for cell in cells:
            invocation.check(cell.case)
        schedule = Schedule(cells)
        finished: dict[int, CellResult] = {}
        crashes: list[BaseException] = []
        unbuilt: dict[Target, HarnessError] = {}

        def work() -> None:
            try:
                for index, has_company in schedule.turns():
                    warm = has_company if self._warm is None else self._warm
                    result = self._attempt(
                        cells[index], warm, unbuilt, progress.say if progress else None
                    )
                    if schedule.cancelled:
                        return
                    finished[index] = result
                    if progress:
                        progress.advance()
            except PoolClosed:
                pass
            except BaseException as error:
                crashes.append(error)
                schedule.cancel()

        # Daemons, so that Ctrl-C need not wait for a build or a prompt.
        threads = [threading.Thread(target=work, daemon=True) for _ in cells[: self.jobs]]
        try:
            for thread in threads:
                thread.start()
            # While Ansible starts, this process has nothing else to do.
            for name in _NEEDED_AFTERWARDS:
                importlib.import_module(name)
            for thread in threads:
                thread.join()
        except KeyboardInterrupt:
            schedule.cancel()
            self.close()
            for thread in filter(threading.Thread.is_alive, threads):
                thread.join(3)
            raise Interrupted(_diagnosed(finished)) from None
        if crashes:
            raise crashes[0]
        return _diagnosed(finished)

    def _attempt(
        self,
        cell: Cell,
        warm: bool,
        unbuilt: dict[Target, HarnessError],
        say: Callable[[str], None] | None,
    ) -> CellResult:
        trace = Trace(ansible=cell.target.version)
        try:
            if cell.target in unbuilt:
                raise unbuilt[cell.target]
            try:
                environment = ensure(cell.target, say)
            except HarnessError as error:
                unbuilt[cell.target] = error
                raise
            trace.python = environment.python
            return self._execute(cell, invocation.configuration(cell.case, environment), warm)
        except HarnessError as error:
            bad_input = isinstance(error, InputError)
            return CellResult(cell, "error", trace, problem=str(error), is_bad_input=bad_input)
        except OSError as error:
            return CellResult(cell, "error", trace, problem=f"The cell could not run: {error}")
        except PoolClosed:
            raise
        except Exception as error:
            return CellResult(cell, "error", trace, problem=_own_fault(error))

    def _execute(
        self, cell: Cell, configuration: invocation.Configuration, warm: bool
    ) -> CellResult:
        began, environment = time.monotonic(), configuration.environment
        with (
            self._pool.lend(configuration, warm=warm) as server,
            server.workspace() as (scratch, raw),
        ):
            try:
                run = server.run(
                    invocation.request(cell.case, scratch),
                    raw,
                    cell.case.timeout,
                    self._prompts.ask,
                )
            except ServerLost as lost:
                from harness.runner.outcome import is_config_error, not_started

                # Once a run has begun, what was printed may hold secrets.
                if raw.seek(0, os.SEEK_END) or not lost.output.strip():
                    raise HarnessError("The process that served this cell was killed.") from None
                kind = InputError if is_config_error(lost.output) else HarnessError
                raise kind(not_started(lost.output)) from None
            raw.seek(0)
            trace = read_trace(raw, environment.ansible, environment.python, self._prompts.answers)
        from harness.runner.outcome import judge

        result = judge(cell, run, trace)
        result.seconds = time.monotonic() - began
        return result


def _diagnosed(finished: dict[int, CellResult]) -> list[CellResult]:
    results = [finished[index] for index in sorted(finished)]
    passing = [result for result in results if result.outcome == "pass"]
    for result in results:
        if result.outcome != "error":
            peers = _nearest(result, passing) if result.outcome == "fail" else []
            try:
                result.findings = diagnose(result.trace, peers, result.cell.case.cwd)
            except HarnessError:
                raise
            except Exception as error:
                result.outcome, result.problem = "error", _own_fault(error)
    return results


def _own_fault(error: Exception) -> str:
    """A bug that one cell runs into must not cost the others. Its text might quote a secret."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    where = f"{os.path.basename(place.filename)}:{place.lineno}"
    return (
        f"The harness failed on this cell, with {type(error).__name__} at {where}. Please "
        f"report it."
    )


def _nearest(result: CellResult, passing: Sequence[CellResult]) -> list[Trace]:
    """The passing cells of the same playbook that differ least from this one."""
    case = result.cell.case
    alike = [
        other
        for other in passing
        if (other.cell.case.playbook, other.cell.case.action) == (case.playbook, case.action)
    ]
    alike.sort(
        key=lambda other: (
            (other.cell.target != result.cell.target)
            + (other.cell.case.inventory != case.inventory)
        )
    )
    return [other.trace for other in alike[:_MOST_PASSING_COMPARED]]
