"""`features`."""


def features() -> None:
    raise NotImplementedError
