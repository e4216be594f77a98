"""`contest`."""


def contest() -> None:
    raise NotImplementedError
