"""One folder for each workspace, in the order of the rail."""

from faceviewer.workspaces.align.workspace import AlignWorkspace
from faceviewer.workspaces.evaluate.workspace import EvaluateWorkspace
from faceviewer.workspaces.landmark.workspace import LandmarkWorkspace
from faceviewer.workspaces.library.workspace import LibraryWorkspace
from faceviewer.workspaces.model.workspace import ModelWorkspace
from faceviewer.workspaces.retrieve.workspace import RetrieveWorkspace

WORKSPACES = (
    LibraryWorkspace,
    LandmarkWorkspace,
    AlignWorkspace,
    ModelWorkspace,
    RetrieveWorkspace,
    EvaluateWorkspace,
)
