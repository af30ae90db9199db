"""`*.case.yml`: a case, and what is expected of it on each release. See docs/formats.md."""

ENDINGS = (".case.yml", ".case.yaml")
