"""One folder for each workspace. None is imported before it is wanted."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from faceviewer.shell.workspace import Context, Workspace

ICONS = {  # by title, in the order of the rail
    "Library": "view-grid-outline",
    "Landmark": "map-marker-multiple-outline",
    "Align": "axis-arrow",
    "Features": "flower-outline",
    "Model": "head-cog-outline",
    "Retrieve": "face-recognition",
    "Evaluate": "chart-line",
    "Reconstruct": "camera-outline",
}


def build(title: str, context: "Context") -> "Workspace":
    """The title Align stands for the class `AlignWorkspace` in `align/workspace.py`."""
    workspace: Workspace = resolve_name(f"{__name__}.{title.lower()}.workspace:{title}Workspace")(context)
    return workspace
