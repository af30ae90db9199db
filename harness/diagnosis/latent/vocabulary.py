"""Every name that a project's files define, read or document, whether or not a run came by."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from harness.diagnosis.likeness import alike
from harness.source import layout, yaml
from harness.source.definitions import Definition, definitions_in
from harness.source.file import SourceFile
from harness.trace.events import Origin

_WORD = re.compile(r"[A-Za-z_]\w*")
_COMMENT = re.compile(r"(?:^|\s)#.*")
_ASKED_ABOUT = re.compile(
    r"(\.|\[['\"])?\b(\w++)['\"\])]*\s*(?:\|\s*(?:default|d)\b|is\s+(?:not\s+)?(?:un)?defined)"
)
# As in `lookup('vars', 'prefix_' ~ name)`, or "prefix_{{ name }}".
_BEGINNING = re.compile(r"""(\w+_)(?:['"]\s*[~+]|\{\{|%s)|['"]\^(\w+)""")
_KEY = re.compile(r"(\w+):(?:\s|$)")
_ASSIGNED = re.compile(
    r"(?:^[\s-]*|[{,]\s*)['\"]?(\w+)['\"]?:(?:\s|$)|(?<![.\w])(?<!set )(\w+)\s*=(?!=)", re.M
)
_LOCAL = re.compile(r"\{%[-+\s]*set\s+(\w+)\s*=")
_LEAST_DOCUMENTED, _MANY_DEFAULTS = 4, 8
_DOCUMENTS = (".md", ".rst", ".txt", ".adoc")
_TAG = re.compile(r"\{\{.*?\}\}")
_FILE_NAME = re.compile(r"(?<![\w.*-])[\w.*-]+\.(?:ya?ml|j2)\b")
_IN_A_ROLE = re.compile(r"(.*)/(?:tasks|handlers|templates)/.*")
_YAML = (".yml", ".yaml")


class ProjectFiles(NamedTuple):
    # Tasks, variables, inventories, templates and plugins.
    code: list[SourceFile]
    # What shows how the code is meant to be used: its documents, tests and argument specs.
    guides: list[SourceFile]


class Vocabulary:
    def __init__(self, files: ProjectFiles) -> None:
        self._files = files
        self._alike: dict[str, list[str]] = {}

    @cached_property
    def definitions(self) -> dict[str, list[Definition]]:
        found: dict[str, list[Definition]] = {}
        for file in self._files.code:
            is_variables = "_vars/" in file.path and not file.path.endswith((".j2", ".py"))
            for made in definitions_in(file) if file.path.endswith(_YAML) or is_variables else ():
                found.setdefault(made.name, []).append(made)
        return found

    def is_in_a_guide(self, name: str) -> bool:
        """Or in a comment that gives it a value, as an example among the defaults does."""
        return name in self._in_guides or name in self._in_examples

    def is_documented(self, name: str) -> bool:
        """Whether a guide or any comment has the word."""
        return name in self._in_guides or name in self._in_comments

    def is_declared(self, name: str) -> bool:
        return name in self.definitions or name in self._assigned or self.is_documented(name)

    def is_in_a_test(self, name: str) -> bool:
        return name in self._in_tests

    def has_tasks_in(self, name: str) -> bool:
        """Whether some file of this name is YAML that can be read."""
        if not re.fullmatch(r"\w[\w./-]*", name):
            return True
        files = (file for file in self._files.code if file.path.endswith(f"/{name}"))
        return any(
            file.root is not None or not _COMMENT.sub("", file.text).strip("-\n ") for file in files
        )

    def names_file(self, path: str) -> bool:
        """Whether other code has the file's name, as a list of files to choose from does."""
        name, files = path.rpartition("/")[2], zip(self._files.code, self._code, strict=True)
        is_named = any(name in text for file, text in files if file.path != path)
        return is_named or any(pattern.fullmatch(name) for pattern in self._file_patterns)

    @cached_property
    def _file_patterns(self) -> list[re.Pattern[str]]:
        """For names such as `setup-{{ distribution }}-{{ version }}.yml`."""
        written = {name for text in self._code for name in _FILE_NAME.findall(_TAG.sub("*", text))}
        telling = (
            name for name in written if "*" in name and _WORD.search(name.rpartition(".")[0])
        )
        return [re.compile(re.escape(name).replace(r"\*", ".+")) for name in telling]

    def names_like(self, name: str) -> list[str]:
        """Among those that the project defines, asks about or documents, the nearest first."""
        if name not in self._alike:
            words = set(name.lower().split("_"))
            shared = Counter(other for word in words for other in self._names.get(word, ()))
            near = (other for other, count in shared.items() if count >= len(words) - 2)
            self._alike[name] = alike(
                name, sorted(near) if len(words) > 2 else self._names.get(None, ())
            )
        return self._alike[name]

    @cached_property
    def _names(self) -> dict[str | None, list[str]]:
        """By each of their words. Those of few words also stand under None."""
        told = (word for word in self._in_guides | self._asked_about.keys() if "_" in word)
        found: dict[str | None, list[str]] = {}
        for name in dict.fromkeys([*self.definitions, *sorted(filter(self.mentions, told))]):
            words = set(name.lower().split("_"))
            for word in (*words, *[None] * (len(words) <= 3)):
                found.setdefault(word, []).append(name)
        return found

    @cached_property
    def keys(self) -> set[str]:
        """Each word that is given a value anywhere, in the code or in an example."""
        return self._assigned | self._in_examples | self._keys_in_guides

    # What a role, by its folder, tells its users

    def has_many_defaults(self, role: str) -> bool:
        return len(self._defaults_by_role.get(role, ())) >= _MANY_DEFAULTS

    def is_of(self, name: str, role: str) -> bool:
        return any(made.file.path.startswith(f"{role}/") for made in self.definitions.get(name, ()))

    def has_the_prefix_of(self, name: str, role: str) -> bool:
        prefix = f"{name.partition('_')[0]}_"
        own = self._defaults_by_role.get(role, ())
        return sum(default.startswith(prefix) for default in own) * 2 >= len(own)

    def twin_of(self, name: str, role: str) -> str | None:
        """The role's own `api_tls_config` for `web_tls_config`, which only the role `web` has."""
        paths = {made.file.path for made in self.definitions.get(name, ())}
        other, is_default, _ = min(paths, default="").rpartition("/defaults/")
        if len(paths) != 1 or not is_default or other == role:
            return None
        own = self._defaults_by_role.get(role, set())

        def twin(default: str) -> str:
            return _prefix_of(role) + default.removeprefix(_prefix_of(other))

        # Many roles have a `port`, and one that reads more of another is meant to run with it.
        if twin(name) not in own or "_" not in name.removeprefix(_prefix_of(other)):
            return None
        files = (file for file in (*self._files.code, *self._files.guides))
        words = set(_words(file.text for file in files if file.path.startswith(f"{role}/")))
        borrowed = (words & self._defaults_by_role[other]) - own
        return twin(name) if all(twin(default) in own for default in borrowed) else None

    def lists_platform(self, role: str, system: str) -> bool:
        metas = (f for f in self._files.guides if f.path.startswith(f"{role}/meta/main."))
        return system.lower().replace("redhat", "el") in layout.platforms_in(metas)

    def has_documents(self, role: str) -> bool:
        paths = (file.path for file in self._files.guides)
        return any(path.startswith((f"{role}/README", f"{role}/meta/argument_")) for path in paths)

    def is_left_out_by_tests(self, name: str, role: str) -> bool:
        """Whether the role has real tests, and the default one does not have the name."""
        tests = [file for file in self._tests if file.path.startswith(f"{role}/")]
        words = set(_words(file.text for file in tests))
        scenarios = {f.path.rpartition("/")[0] for f in tests if f.path.endswith("/molecule.yml")}
        if not scenarios and words.isdisjoint(self._defaults_by_role.get(role, ())):
            # That is the skeleton which `ansible-galaxy init` writes.
            return False
        if (usual := f"{role}/molecule/default") not in scenarios:
            return name not in words
        others = tuple(f"{scenario}/" for scenario in scenarios - {usual})
        return name not in _words(file.text for file in tests if not file.path.startswith(others))

    def has_a_default_in_a_spec(self, name: str) -> bool:
        specs = (file for file in self._files.guides if "/meta/argument_specs" in file.path)
        found = (
            yaml.at(f.root, "argument_specs", "main", "options", name, "default") for f in specs
        )
        return any(node is not None and node.value not in ("", "null", "~") for node in found)

    def documents_its_defaults(self, role: str) -> bool:
        """Whether the guides tell of most of them, or send the reader to a long list of them."""
        own = self._defaults_by_role.get(role, ())
        told = sum(default in self._in_guides for default in own)
        is_listed = self.has_many_defaults(role) and self.has_documents(role)
        return is_listed or told >= max(_LEAST_DOCUMENTED, len(own) / 2)

    @cached_property
    def _defaults_by_role(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for definitions in self.definitions.values():
            for made in definitions:
                role, is_default, _ = made.file.path.rpartition("/defaults/")
                if is_default:
                    found.setdefault(role, set()).add(made.name)
        return found

    @cached_property
    def defaults(self) -> dict[str, Definition]:
        made = (made for definitions in self.definitions.values() for made in definitions)
        return {default.name: default for default in made if "/defaults/" in default.file.path}

    def is_documented_key(self, key: str) -> bool:
        """A key is often a common word, so it counts only where it is given a value."""
        return key in self._in_examples or key in self._keys_in_guides

    def is_set_as_a_parameter(self, name: str) -> bool:
        """Whether it is given a value in any way at all, as beside a role or in an INI file."""
        return name in self._assigned

    def is_a_local(self, name: str) -> bool:
        """Whether some template gives it a value with `set`."""
        return name in self._locals

    @cached_property
    def _locals(self) -> set[str]:
        return {name for text in self._code for name in _LOCAL.findall(text)}

    def is_only_a_value(self, word: str) -> bool:
        """As `present` is in `state: present`."""
        if "_" in word or word in self.keys:
            return False
        given = re.compile(rf"""\w:[ \t]+['"]?{word}['"]?[ \t]*(?:[,}}#]|$)""", re.M)
        return any(given.search(file.text) for file in (*self._files.code, *self._files.guides))

    def is_in_a_plugin(self, name: str) -> bool:
        plugins = (file.text for file in self._files.code if file.path.endswith(".py"))
        return any(f"'{name}'" in text or f'"{name}"' in text for text in plugins)

    def is_asked_about(self, name: str) -> bool:
        """Whether any code tests it for being defined, or gives it a `default`."""
        return self._asked_about.get(name, False)

    def is_optional_key(self, key: str) -> bool:
        return key in self._asked_about

    def is_read(self, name: str) -> bool:
        """Whether the code has the name anywhere but in its definitions, or may put it together."""
        is_mentioned = self.mentions(name) > len(self.definitions.get(name, ()))
        return is_mentioned or name.startswith(self._beginnings)

    def mentions(self, name: str) -> int:
        return self._mentions[name]

    @cached_property
    def _code(self) -> list[str]:
        texts = ((file.path, file.text) for file in self._files.code)
        return [_COMMENT.sub("", text) if path.endswith(_YAML) else text for path, text in texts]

    @cached_property
    def _mentions(self) -> Counter[str]:
        return Counter(_words(self._code))

    @cached_property
    def _comments(self) -> list[str]:
        with_comments = (file.text for file in self._files.code if file.path.endswith(_YAML))
        return [comment for text in with_comments for comment in _COMMENT.findall(text)]

    @cached_property
    def _in_comments(self) -> set[str]:
        return set(_words(self._comments))

    @cached_property
    def _in_examples(self) -> set[str]:
        return {name for comment in self._comments for name in _KEY.findall(comment)}

    @cached_property
    def _in_guides(self) -> set[str]:
        return set(_words(file.text for file in self._files.guides))

    @cached_property
    def _tests(self) -> list[SourceFile]:
        files = (file for file in self._files.guides if not file.path.endswith(_DOCUMENTS))
        return [file for file in files if "/meta/" not in file.path]

    @cached_property
    def _in_tests(self) -> set[str]:
        return set(_words(file.text for file in self._tests))

    @cached_property
    def _keys_in_guides(self) -> set[str]:
        return {key for file in self._files.guides for key in _KEY.findall(file.text)}

    @cached_property
    def _assigned(self) -> set[str]:
        """A template only writes such lines, and `port: "{{ port }}"` only passes a value on."""
        files = zip(self._files.code, self._code, strict=True)
        texts = (text for file, text in files if "/templates/" not in file.path)
        matches = (match for text in texts for match in _ASSIGNED.finditer(text))
        return {
            name
            for match in matches
            for name in filter(None, match.groups())
            if name
            not in _WORD.findall(match.string[match.end() : match.end() + 200].split("\n")[0])
        }

    @cached_property
    def _asked_about(self) -> dict[str, bool]:
        """For each word, whether it is asked about as a variable, and not only as a key."""
        found = {pair for text in self._code for pair in _ASKED_ABOUT.findall(text)}
        return {name: not mark for mark, name in sorted(found, reverse=True)}

    @cached_property
    def _beginnings(self) -> tuple[str, ...]:
        lookups = (text for text in self._code if "vars" in text)
        return tuple({"".join(parts) for text in lookups for parts in _BEGINNING.findall(text)})


def role_of(origin: Origin | None) -> str:
    """The folder of the role that a task or a template lies in. Empty for a playbook's."""
    found = _IN_A_ROLE.fullmatch(origin.file) if origin else None
    return found[1] if found else ""


def _prefix_of(role: str) -> str:
    return role.rpartition("/")[2].replace("-", "_") + "_"


def _words(texts: Iterable[str]) -> Iterable[str]:
    return (word for text in texts for word in _WORD.findall(text))
