"""Hands over what `check` or `upgrade` found: the report, the patch, the page and the baseline."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import click
from msgspec import Struct

from harness.cli.options import SharedFlags
from harness.errors import ExitStatus
from harness.outputs import Output
from harness.report.baseline import Baseline, baseline_file
from harness.report.html import page_file
from harness.workflows.check import Inspection
from harness.workflows.trials import Stopped, patch_file
from harness.workflows.upgrade import UpgradeResult

Found = TypeVar("Found", Inspection, UpgradeResult)


@dataclass(frozen=True, kw_only=True)
class Forms(Generic[Found]):
    """How one command's result becomes each of its outputs."""

    text: Callable[[Found], str]
    json: Callable[[Found], Struct]
    github: Callable[[Found], str]
    sarif: Callable[[Found], str]
    write_page: Callable[[Found, Path], None]
    as_baseline: Callable[[Found, Path], Baseline]
    with_baseline: Callable[[Baseline, Found], Found]


@dataclass(frozen=True, kw_only=True)
class Delivery:
    """What the user asked for."""

    options: SharedFlags
    patch: Path | None
    html: Path | None
    baseline: Path | None
    write_baseline: Path | None

    def of(self, find: Callable[[Sequence[Output]], Found], forms: Forms[Found]) -> ExitStatus:
        """`find` gets the files to be written, so that it can refuse them before it runs."""
        accepted = Baseline.read(self.baseline) if self.baseline else None
        try:
            found = find(self._outputs())
        except Stopped as stopped:
            words = "Interrupted. This is what was found so far, and no file is written."
            click.echo(words, err=True)
            found = stopped.result
            self._print(forms.with_baseline(accepted, found) if accepted else found, forms)
            return ExitStatus.INTERRUPTED
        written = None
        # A case that broke has shown nothing, and its findings would come back as new.
        if self.write_baseline and found.complete:
            accepted = written = forms.as_baseline(found, self.write_baseline)
        if accepted:
            found = forms.with_baseline(accepted, found)
        try:
            self._print(found, forms)
        finally:
            if self.patch:
                patch_file(self.patch).write(found.patch.encode("utf-8", "surrogateescape"))
            if self.html:
                forms.write_page(found, self.html)
            if written:
                written.write()
        return found.exit_status

    def _outputs(self) -> list[Output]:
        outputs: list[Output] = []
        if self.patch:
            outputs.append(patch_file(self.patch))
        if self.html:
            outputs.append(page_file(self.html))
        if self.write_baseline:
            outputs.append(baseline_file(self.write_baseline))
        return outputs

    def _print(self, found: Found, forms: Forms[Found]) -> None:
        if self.options.output_format == "github":
            click.echo(forms.github(found))
        elif self.options.output_format == "sarif":
            click.echo(forms.sarif(found))
        else:
            self.options.report(found, forms.text, forms.json)
        if found.patch and not self.patch and self.options.output_format == "text":
            click.echo("To save it for `git apply`, add --patch FILE.")
