"""Wording that the commands and the window share."""


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def sentence(phrase: str) -> str:
    return phrase and f"{phrase[0].upper()}{phrase[1:]}."
