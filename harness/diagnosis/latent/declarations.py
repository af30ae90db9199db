"""What is wrong in files of variables, whether or not a forced run has read them.

An inventory variable that nothing reads, beside a default of nearly its name, silently leaves
that default in force. A default that the role's own argument spec refuses, or gives otherwise,
tells the role's users two things. And the file for a system that was not tried may have a slip.
"""

from collections.abc import Iterator
from typing import Any

from harness.diagnosis.finding import Finding, located, related
from harness.diagnosis.latent.malformed import FAILING, KEEP_AS_TEXT, MADE_FROM_ITSELF, SYNTAX
from harness.diagnosis.latent.spelling import MISSPELLED
from harness.diagnosis.latent.vocabulary import Vocabulary
from harness.diagnosis.likeness import alike, is_typo
from harness.diagnosis.remedies import Respell
from harness.secrets.names import has_sensitive_name, is_sensitive_name
from harness.shapes import specs
from harness.shapes.kinds import article
from harness.shapes.shape import Shape
from harness.shapes.texts import apparent_value
from harness.source import jinja, yaml
from harness.source.definitions import Definition
from harness.source.file import SourceFile
from harness.source.jinja_reads import mentions_in
from harness.trace.events import Origin
from harness.trace.model import Trace
from harness.trace.sources import Place, Sources
from harness.trace.values import Value

UNREAD, AGAINST_SPEC = "unread-variable", "default-against-spec"


def unreadable_file(trace: Trace) -> Iterator[Finding]:
    """The one at which Ansible has stopped, if it is no YAML."""
    origin = trace.fatal.origin if trace.fatal else None
    if origin and trace.fatal and not trace.sources.is_encrypted(origin.file):
        file = trace.sources.file(origin.file)
        if file.root is None and origin.file.endswith((".yml", ".yaml")):
            yield Finding(
                rule=FAILING,
                severity="error",
                message="this is no valid YAML, so nothing that needs the file was checked",
                fix="",
                **located(Place(origin.file, origin.line)),
            )


def broken_values(vocabulary: Vocabulary, sources: Sources) -> Iterator[Finding]:
    """Only of variables that the project reads, since Ansible renders no other."""
    for name, definitions in vocabulary.definitions.items():
        for made in definitions:
            is_of_a_role = "/vars/" in made.file.path or "/defaults/" in made.file.path
            if is_of_a_role and made.owner is None and vocabulary.is_read(name):
                for node in _templates_in(made.value):
                    line, column = yaml.position(node)
                    place = sources.of_text(Origin(made.file.path, line, column))
                    if is_sensitive_name(name) or has_sensitive_name(made.file.line(line)):
                        # No run has read it, so nothing would take the secret out of its line.
                        place = Place(made.file.path, line)
                    yield from _slips_in(node.value, place, vocabulary)
                    # A default of this kind may be one that the user has to replace.
                    if (
                        node is made.value
                        and "/vars/" in made.file.path
                        and _reads(node.value, name)
                    ):
                        yield Finding(**MADE_FROM_ITSELF, severity="error", **located(place))


def _reads(text: str, name: str) -> bool:
    return any(mention.name == name and not mention.branches for mention in mentions_in(text))


def _templates_in(value: yaml.Node | None) -> Iterator[yaml.Node]:
    if value is None or value.tag.startswith("!"):
        return
    if isinstance(value, yaml.ScalarNode):
        yield from [value] if jinja.has_tags(value.value) else []
        return
    for _, member in yaml.entries(value):
        yield from _templates_in(member)


def _slips_in(text: str, place: Place | None, vocabulary: Vocabulary) -> Iterator[Finding]:
    fields: dict[str, Any] = {"severity": "error", **located(place)}
    # Ansible reads a backslash inside `{{ }}` as itself, where Jinja would begin an escape.
    if jinja.syntax_error(text) and jinja.syntax_error(text.replace("\\", "\\\\")):
        yield Finding(rule=SYNTAX, message="this is no valid Jinja", fix=KEEP_AS_TEXT, **fields)
    for mention in mentions_in(text):
        name = mention.name
        if mention.demand != "required" or mention.branches or name.startswith("ansible_"):
            continue
        if vocabulary.is_declared(name) or vocabulary.mentions(name) > 1:
            continue
        for meant in [other for other in vocabulary.names_like(name) if is_typo(name, other)][:1]:
            message = f"nothing defines `{name}`, and the project knows `{meant}`"
            yield Finding(rule=MISSPELLED, message=message, fix=f"write `{meant}`", **fields)


def unread_variables(vocabulary: Vocabulary, sources: Sources) -> Iterator[Finding]:
    defaults = vocabulary.defaults
    for name, definitions in vocabulary.definitions.items():
        if any(made.scope != "inventory" for made in definitions) or name.startswith("ansible_"):
            continue
        if vocabulary.is_read(name) or not (meant := next(iter(alike(name, defaults)), None)):
            continue
        default = sources.of_key(defaults[meant].file, defaults[meant].key)
        for made in definitions:
            if any(other.file is made.file for other in vocabulary.definitions[meant]):
                continue
            place = sources.of_key(made.file, made.key)
            yield Finding(
                rule=UNREAD,
                severity="warning",
                confidence="suspected",
                message=f"nothing reads `{name}`, and a role has the default `{meant}`",
                fix=f"write `{meant}`",
                variable=name,
                related=related(default, "this stays in force"),
                remedies=(Respell(place, name, meant),),
                **located(place),
            )


def defaults_against_specs(
    spec_files: list[SourceFile], vocabulary: Vocabulary, sources: Sources
) -> Iterator[Finding]:
    for file in spec_files:
        role = file.path.rpartition("/meta/")[0]
        options = yaml.at(file.root, "argument_specs", "main", "options")
        for key, option in yaml.entries(options) if options else ():
            own = vocabulary.definitions.get(str(key.value), ()) if key else ()
            for made in own:
                is_default = made.file.path.startswith(f"{role}/defaults/main")
                if key and is_default and (reason := _disagreement(made, option)):
                    yield Finding(
                        rule=AGAINST_SPEC,
                        severity="warning",
                        message=f"the default of `{made.name}` {reason}",
                        fix="make the two agree",
                        variable=made.name,
                        related=related(sources.of_key(file, key), "declared here"),
                        **located(sources.of_key(made.file, made.key)),
                    )


def _disagreement(made: Definition, declared: yaml.Node) -> str | None:
    try:
        option = yaml.construct(declared)
        default = yaml.construct(made.value) if made.value else None
    except ValueError:  # A tag such as `!vault`, whose value only Ansible knows.
        return None
    if not isinstance(option, dict) or default is None or _has_templates(default):
        return None
    shape, kind = specs.of_option(option), type(default).__name__
    if _is_refused(shape, default):
        return f"is {article(kind)}, and its argument spec declares {article(shape.kind or '')}"
    if shape.examples and str(default) not in map(str, shape.examples):
        return "is none of the choices in its argument spec"
    stated = option.get("default")
    # A spec often leaves an empty default to be understood, or writes a long one another way.
    are_plain = all(isinstance(value, str | int) and value != "" for value in (stated, default))
    if are_plain and not _has_templates(stated) and _plain(stated) != _plain(default):
        return "is not the one that its argument spec states"
    return None


def _plain(value: object) -> object:
    apparent = apparent_value(str(value))
    return apparent[1] if apparent else str(value).strip()


def _is_refused(shape: Shape, default: object) -> bool:
    if isinstance(default, str):
        return specs.cannot_convert(shape, Value("str", text=default))
    # An argument spec makes text of anything, though no author means that of a list.
    is_container = isinstance(default, list | dict)
    return shape.refuses_kind(type(default).__name__) or (is_container and shape.kind == "str")


def _has_templates(data: object) -> bool:
    return jinja.has_tags(repr(data))
