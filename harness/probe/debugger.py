"""Opens pdb inside a worker."""


def install() -> None:
    pass
