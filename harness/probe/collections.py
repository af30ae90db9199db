"""Makes collection checkouts loadable."""


def add_paths() -> None:
    pass
