"""Runs cells in parallel, on servers that are kept for as long as the runner is open."""

import contextlib
import errno
import os
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from harness.environments import Target, ensure
from harness.errors import HarnessError, InputError, NoRoom, own_fault
from harness.runner import invocation, ledger, line_coverage
from harness.runner.debugger import debug_settings
from harness.runner.pool import PoolClosed, ServerPool
from harness.runner.position import reporting_position
from harness.runner.prompts import Prompts
from harness.runner.result import Cell, CellResult
from harness.runner.schedule import Schedule
from harness.runner.server import Run, ServerLost, not_started
from harness.runner.visits import earlier_visits
from harness.trace.errors import is_config_error
from harness.trace.model import Trace
from harness.trace.reader import read_trace

Judge = Callable[[Cell, Run, Trace], CellResult]

_GRACE_SECONDS = 3
_KILLED = "The process that served this cell was killed."


@dataclass
class _Troubles:
    """What one cell ran into that bears on the other cells of the same call of `run`."""

    unbuilt: dict[Target, HarnessError] = field(default_factory=dict)
    # Raised once `ended` has had the cell, so that what real modules did is still recorded.
    no_room: NoRoom | None = None


class CellRunner:
    """Runs cells, and has `judge` make a result of each trace as it ends."""

    def __init__(self, jobs: int, warm: bool | None, kept_servers: int, judge: Judge) -> None:
        self._judge = judge
        self.is_closed = False
        self._jobs = jobs
        # Several threads may call `run` at once, and share these.
        self._free_jobs = threading.Semaphore(jobs)
        self._warm = warm
        self._pool = ServerPool(most_idle=max(jobs, kept_servers))
        self._prompts = Prompts()
        # The threads whose real modules have results that nobody has been given yet.
        self._unsaved: set[int] = set()

    def close(self) -> None:
        self.is_closed = True
        self._pool.close()

    def keep_warm(self, servers: int) -> None:
        if self._warm is None:
            self._warm = True
        self._pool.most_idle = max(self._pool.most_idle, servers)

    def run(
        self,
        cells: Sequence[Cell],
        ended: Callable[[int, CellResult], None],
        say: Callable[[str], None] | None,
        meanwhile: Callable[[], None],
    ) -> None:
        """Calls `ended` with each cell's index and result, in a thread that Ctrl-C cannot stop.

        Ctrl-C closes the runner, and waits until `ended` has had what real modules did so far.
        `meanwhile` is called once the first cells are under way.
        """
        schedule = Schedule(cells)
        crashes: list[BaseException] = []
        troubles = _Troubles()

        def work(done: threading.Event) -> None:
            try:
                for index, has_company in schedule.turns():
                    warm = has_company if self._warm is None else self._warm
                    ended(index, self._attempt(cells[index], warm, troubles, say, len(cells) == 1))
                    self._unsaved.discard(threading.get_ident())
                    if troubles.no_room:
                        raise troubles.no_room
            except PoolClosed:
                pass
            except BaseException as error:
                crashes.append(error)
                schedule.cancel()
            finally:
                self._unsaved.discard(threading.get_ident())
                done.set()

        # Events, since a thread whose `join` was interrupted passes for ended.
        workers = [threading.Event() for _ in cells[: self._jobs]]
        try:
            for done in workers:
                # Daemons, so that Ctrl-C need not wait for a build or a prompt.
                threading.Thread(target=work, args=[done], daemon=True).start()
            meanwhile()
            for done in workers:
                done.wait()
        except KeyboardInterrupt:
            schedule.cancel()
            self._wind_down(workers)
            raise
        finally:
            ledger.close(cells)
        if crashes:
            raise crashes[0]

    def _wind_down(self, workers: Sequence[threading.Event]) -> None:
        """Stops the runs. While real results are unsaved, a second Ctrl-C does not end the wait."""
        while True:
            with contextlib.suppress(KeyboardInterrupt):
                self.close()
                for done in workers:
                    done.wait(_GRACE_SECONDS)
            if not self._unsaved or self._prompts.is_asking:
                return

    def _attempt(
        self,
        cell: Cell,
        warm: bool,
        troubles: _Troubles,
        say: Callable[[str], None] | None,
        is_alone: bool,
    ) -> CellResult:
        trace = Trace(ansible=cell.target.version)
        try:
            if cell.target in troubles.unbuilt:
                raise troubles.unbuilt[cell.target]
            try:
                environment = ensure(cell.target, say)
            except HarnessError as error:
                troubles.unbuilt[cell.target] = error
                raise
            trace.python = environment.python
            configuration = invocation.configuration(cell.case, environment)
            # Many cells show their progress by a count, and a debugger needs the terminal.
            is_followed = is_alone and debug_settings(cell.case) is None
            return self._execute(cell, configuration, warm, troubles, say if is_followed else None)
        except HarnessError as error:
            bad_input = isinstance(error, InputError)
            return CellResult(cell, "error", trace, problem=str(error), is_bad_input=bad_input)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                troubles.no_room = NoRoom(tempfile.gettempdir(), error.strerror)
            return CellResult(cell, "error", trace, problem=f"The cell could not run: {error}")
        except PoolClosed:
            raise
        except Exception as error:
            return CellResult(cell, "error", trace, problem=own_fault(error, "on this cell"))

    def _execute(
        self,
        cell: Cell,
        configuration: invocation.Configuration,
        warm: bool,
        troubles: _Troubles,
        say_position: Callable[[str], None] | None,
    ) -> CellResult:
        began, environment = time.monotonic(), configuration.environment
        is_real = cell.case.modules == "run"
        if is_real:
            self._unsaved.add(threading.get_ident())
        with (
            self._free_jobs,
            self._pool.lend(configuration, warm=warm) as server,
            server.workspace() as (scratch, raw),
        ):
            request = invocation.request(cell.case, scratch)
            request["settings"]["accelerate"] = self._warm is not False
            request["settings"].update(ledger.settings_for(cell))
            visits = earlier_visits(cell)
            visits.hand_over(scratch)
            try:
                with reporting_position(raw, say_position):
                    run = server.run(request, raw, cell.case.timeout, self._prompts.ask)
            except ServerLost as lost:
                has_begun = raw.seek(0, os.SEEK_END) > 0
                if not (is_real and has_begun):
                    raise _loss(lost, has_begun) from None
                run = None
            except NoRoom as error:
                troubles.no_room, run = error, None
            ledger.take_entries(cell, scratch)
            raw.seek(0)
            trace = read_trace(
                raw,
                environment.ansible,
                environment.python,
                self._prompts.answers,
                cell.case.overlay,
                visits.events,
            )
            if run and run.status is not None and run.status >= 0:
                visits.take_in(scratch, trace)

        line_coverage.add_lines_of(trace)
        if run is None:
            return CellResult(cell, "error", trace, problem=str(troubles.no_room or _KILLED))
        try:
            result = self._judge(cell, run, trace)
        except Exception as error:
            result = CellResult(cell, "error", trace, problem=own_fault(error, "on this cell"))
        result.seconds = time.monotonic() - began
        return result


def _loss(lost: ServerLost, has_begun: bool) -> HarnessError:
    """Says why a server ended. Once a run has begun, what it printed may hold secrets."""
    if has_begun or not lost.output.strip():
        return HarnessError(_KILLED)
    if is_config_error(lost.output):
        return InputError(not_started(lost.output))
    return HarnessError(not_started(lost.output))
