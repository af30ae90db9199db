"""A definition overrides one of another type, which is the type that the tasks were written for."""

from harness.diagnosis.clue import Clue, related
from harness.diagnosis.edits import in_a_list, in_words
from harness.diagnosis.finding import Finding
from harness.diagnosis.literals import article

NAME = "shadowed-type"


def explain(clue: Clue) -> Finding | None:
    for hop in reversed(clue.use.chain):
        for layer in hop.shadowed:
            lost = layer.value.at(*hop.path)
            if (
                hop.layer
                and lost
                and not lost.is_template
                and lost.kind != "NoneType"
                and clue.would_fit(lost.kind)
            ):
                place = clue.root.place
                edits = in_a_list(place, clue.value) if lost.kind == "list" else ()
                return clue.finding(
                    NAME,
                    f"`{hop.label}` is {article(clue.value.kind)} from {hop.layer.source} that "
                    f"overrides {article(lost.kind)} from {layer.source}",
                    expected_type=lost.kind,
                    label=f"{article(clue.value.kind)}, and it wins",
                    fix=in_words(
                        place,
                        edits,
                        f"write it as {article(lost.kind)}, like the value that it overrides",
                    ),
                    edits=edits,
                    related=related(
                        hop.trace.sources.of_variable(layer, hop.name, hop.path),
                        f"{article(lost.kind)}, overridden",
                    ),
                )
    return None
