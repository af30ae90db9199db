"""Runs every search for faults on a route."""

from collections.abc import Iterator
from dataclasses import replace

from harness.diagnosis.latent.absences import absences_on
from harness.diagnosis.latent.breakages import breakages_on
from harness.diagnosis.latent.hazard import Hazard
from harness.diagnosis.latent.loops import loop_faults_on
from harness.diagnosis.latent.members import misspelled_keys_on
from harness.diagnosis.latent.optional import optional_faults_on
from harness.diagnosis.latent.route import Route
from harness.diagnosis.latent.spelling import misspellings_on
from harness.diagnosis.latent.vocabulary import Vocabulary
from harness.diagnosis.latent.waypoint import Waypoint

_FINDERS = (
    breakages_on,
    absences_on,
    misspellings_on,
    optional_faults_on,
    misspelled_keys_on,
    loop_faults_on,
)


def hazards_on(route: Route, vocabulary: Vocabulary) -> Iterator[Hazard]:
    """One in a file that nothing is known to use is at most a warning."""
    for find in _FINDERS:
        for hazard in find(route, vocabulary):
            if hazard.unconfirmed == "stands" and _is_unused(hazard.stop, vocabulary):
                yield replace(hazard, unconfirmed="warns")
            else:
                yield hazard


def _is_unused(stop: Waypoint, vocabulary: Vocabulary) -> bool:
    if (
        stop.stray_file is None
        or stop.chooser
        or not all(outer.is_astray for outer in stop.includes)
    ):
        return False
    return not vocabulary.names_file(stop.stray_file)
