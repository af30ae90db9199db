"""Why a mapping lacks a key. Each function gives the reasons that it knows, the best first."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

from harness.diagnosis.likeness import is_slip, nearest
from harness.diagnosis.operands import Met, last_site
from harness.diagnosis.story.gaps import Gap, leading, reason_for
from harness.diagnosis.story.links import source_of
from harness.diagnosis.story.record import LIKELY, PLAIN, UNUSUAL, Surprise
from harness.diagnosis.story.setters import setters_of
from harness.diagnosis.story.spelling import misspelt
from harness.diagnosis.witnesses import given_as_it_is, siblings
from harness.shapes.kinds import article
from harness.trace.lineage import Use
from harness.trace.sources import Place
from harness.trace.values import Value, ValuePath, dotted

_MOST_SEARCHED = 2000
_MOST_LISTED = 6


def for_key(gap: Gap, holder: Met) -> Iterator[Surprise]:
    use, value = holder.use, holder.value
    if use:
        yield from _of_result(gap, use.root, value)
    if value.kind != "dict":
        return
    if use:
        yield from _replaced(gap, use)
    names = [str(name) for name in value.members or ()]
    is_given = use is None or any(given_as_it_is(use.root))
    near = nearest(str(gap.key), names, cutoff=0.75)
    if near and is_slip(str(gap.key), near):
        has_namesake = use and any(o.value and o.value.at(gap.key) for o in siblings(use.root))
        if has_namesake and gap.is_fatal:
            yield leading(reason_for(gap, "misspelt", near=near), _key_in(use, near))
        yield from misspelt(gap, near, _key_in(use, near), is_given=is_given)
    for other in siblings(use.root) if use else ():
        if use and other.value and other.value.at(gap.key):
            reason = reason_for(gap, "sibling", other.place, PLAIN, other=other.label)
            yield leading(reason, use.root.place)
    if path := _path_to(value, gap):
        label = dotted(use.label if use else "...", *path)
        weight = PLAIN if gap.is_fatal else UNUSUAL
        yield reason_for(gap, "nested", _place_in(use, *path), weight, path=label)
    if near:
        yield from misspelt(gap, near, _key_in(use, near), is_given=is_given)
    listed = ", ".join(f"`{name}`" for name in names[:_MOST_LISTED]) or "none"
    if len(names) > _MOST_LISTED:
        listed += f" and {len(names) - _MOST_LISTED} more"
    weight = PLAIN if is_given or not gap.site.operation.is_in_template else UNUSUAL
    yield reason_for(gap, "no_key", use.root.place if use else None, weight, keys=listed)


def _key_in(use: Use | None, key: str) -> Place | None:
    """Where the key is written, which its value need not be."""
    return use.root.at(key).place if use else None


def _place_in(use: Use | None, *path: str | int) -> Place | None:
    return use.at(*path).root.place if use else None


def _path_to(value: Value, gap: Gap) -> ValuePath | None:
    paths = (path for path, _ in itertools.islice(value.walk(), _MOST_SEARCHED))
    fitting = (path for path in paths if path[-1:] == (gap.key,) and len(path) < 4)
    return min(fitting, key=len, default=None)


def _of_result(gap: Gap, root: Use, value: Value) -> Iterator[Surprise]:
    if root.setter is None or root.name not in root.setter[0].register or value.kind != "dict":
        return
    setter, setters = root.setter[0], setters_of(root.trace)
    if value.at("skipped") and not value.at("results", 0):
        for other in setters.before(setter, setter.host, root.name) if not root.path else ():
            if other.status != "skipped":
                place = setters.place_in(other, root.name)
                reason = reason_for(gap, "skip_overwrote", place, task=setter.name)
                yield leading(reason, root.place)
        yield reason_for(gap, "skipped_result", root.place, PLAIN, task=setter.name)
    elif setter.loop and not root.path:
        yield reason_for(gap, "looped_result", root.place, task=setter.name, result=root.name)
    elif setter.failed:
        yield reason_for(gap, "failed_result", root.place, PLAIN, task=setter.name)


def _replaced(gap: Gap, use: Use) -> Iterator[Surprise]:
    """A mapping that wins replaces all of the other, in precedence as in a plain `combine`."""
    for hop in reversed(use.chain):
        for layer in hop.shadowed:
            if hop.layer and layer.value.at(*hop.path, gap.key):
                place = hop.trace.sources.of_variable(layer, hop.name, (*hop.path, gap.key))
                is_result = hop.setter and hop.name in hop.setter[0].register
                winner = "register" if is_result else source_of(hop.layer)
                reason = reason_for(
                    gap, "replaced", place, winner=winner, loser=source_of(layer), written=hop.name
                )
                yield leading(reason, hop.place)
        if not hop.production or not hop.production.rest:
            continue
        rest = hop.production.rest
        site = last_site(replace(hop, path=hop.path[: len(hop.path) - len(rest)], seen=None))
        for met in site.operands if site and site.operation.short_name == "combine" else ():
            if site and met.value.at(*rest, gap.key):
                place = _place_in(met.use, *rest, gap.key)
                reason = reason_for(gap, "combined", place, path=dotted(*rest), other=met.name)
                yield leading(reason, site.place)
            elif (part := met.value.at(*rest)) and part.kind != "dict":
                details = {"path": dotted(*rest), "other": met.name, "type": article(part.kind)}
                reason = reason_for(
                    gap, "discarded", site.place if site else None, LIKELY, **details
                )
                yield leading(reason, _place_in(met.use, *rest))
