"""Methods that fit a model, whose fit can be watched and exported."""

from typing import Protocol, runtime_checkable

from facecore.methods.protocol import Method, Subject
from facecore.model.face import FaceFit


@runtime_checkable
class Fits(Method, Protocol):
    def fit(self, subject: Subject) -> FaceFit: ...
