"""Moving the camera and changing the shading, in whichever workspace is in front."""

from collections.abc import Callable

from faceviewer.shell.actions import Action
from faceviewer.shell.workspace import Workspace
from faceviewer.viewport.camera import Camera
from faceviewer.viewport.display import Shading

TURN_DEGREES, ZOOM = 15, 1.25
MOUSE = [
    ("Turn", "Drag"),
    ("Pan", "Shift+drag or right drag"),
    ("Zoom", "Ctrl+drag, scroll or pinch"),
    ("Roll", "Alt+drag"),
]


def view_actions(front: Callable[[], Workspace]) -> list[Action | None]:
    def camera(text: str, keys: list[str], change: Callable[[Camera], Camera]) -> Action:
        return Action(
            text, lambda: (view := front().views[0]).set_camera(change(view.camera)), keys, repeats=True
        )

    def home(_: Camera) -> Camera:
        display = front().views[0].display
        return display.home if display else Camera()

    def next_shading() -> None:
        workspace = front()
        coloured = any(view.display and view.display.has_colour for view in workspace.views)
        order, now = list(Shading)[0 if coloured else 1 :], workspace.views[0].shading
        shading = order[(order.index(now) + 1 if now in order else 1) % len(order)]
        workspace.set_shading(shading)
        workspace.session.message.emit(f"{shading} shading")

    return [
        camera("Front View", ["F"], home),
        camera("Zoom In", ["+", "="], lambda c: c.zoomed(ZOOM)),
        camera("Zoom Out", ["-"], lambda c: c.zoomed(1 / ZOOM)),
        camera("Turn Left", ["Ctrl+Left"], lambda c: c.turned(yaw=TURN_DEGREES)),
        camera("Turn Right", ["Ctrl+Right"], lambda c: c.turned(yaw=-TURN_DEGREES)),
        camera("Turn Up", ["Ctrl+Up"], lambda c: c.turned(pitch=-TURN_DEGREES)),
        camera("Turn Down", ["Ctrl+Down"], lambda c: c.turned(pitch=TURN_DEGREES)),
        camera("Roll", ["R"], lambda c: c.turned(roll=TURN_DEGREES)),
        None,
        Action("Next Shading: Texture, Plain, Curvature", next_shading, ["S"]),
    ]
