"""`*.case.yml`: a case, and what is expected of it on each release. See docs/formats.md."""


def is_case_file(name: str) -> bool:
    return name.lower().endswith((".case.yml", ".case.yaml"))
