"""Using the real window as a person does: with the mouse, the keys and the eyes."""

import time

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QMimeData, QPoint, QPointF, QRect, Qt, QTimer, QUrl
from PySide6.QtGui import QDropEvent, QImage, QKeySequence, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

from facecore.geometry.transforms import transform
from facecore.project.options import Options
from facecore.project.project import Project
from faceviewer.application import create_window

LEFT, NO_BUTTON, NO_KEY = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier


def pause(ms, or_until=None):
    """Unlike QTest.qWait, this lets the workers run."""
    loop = QEventLoop()
    QTimer.singleShot(ms, loop.quit)
    if or_until:
        or_until.connect(loop.quit)
    loop.exec()


def wait_until(condition, seconds=120):
    for _ in range(seconds * 100):
        if condition():
            return
        pause(10)
    raise TimeoutError(condition)


def pixels(widget):
    """RGB in device pixels, from the screen itself: `widget.grab()` can look right when that does not."""
    pause(30)
    window = widget.window()
    area = QRect(widget.mapTo(window, QPoint()), widget.size())
    image = (
        window.screen()
        .grabWindow(window.winId(), *area.getRect())
        .toImage()
        .convertToFormat(QImage.Format.Format_RGBA8888)
    )
    return np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1, 4)[..., :3].astype(int)


def clay(picture):
    """Which pixels show an untextured scan."""
    red, green, blue = np.moveaxis(picture, -1, 0)
    return (red > green + 1) & (green > blue + 1) & (red < blue + 50)


class Driver:
    def __init__(self, *paths, **options):
        assert QApplication.platformName() != "offscreen"
        self.window = create_window(Options(**options))
        self.session = self.window.session
        self.window.resize(1300, 720)
        self.window.show()
        assert QTest.qWaitForWindowExposed(self.window)
        self.activate()
        if paths:
            self.open(*paths)

    def activate(self):
        self.window.activateWindow()
        wait_until(self.window.isActiveWindow)

    def open(self, *paths):
        self.window.project_actions.open(paths)
        self.settle()

    def settle(self, *, patient=True):
        """Wait until nothing more is about to happen; if not `patient`, only for what the user awaits."""

        def busy():
            pause(0)  # what has been posted may start more
            return any(patient or not job.patient for job in self.session.jobs.active) or any(
                timer.isActive() and timer.isSingleShot() and timer.interval() <= 20
                for timer in self.window.findChildren(QTimer)
            )

        deadline = time.monotonic() + 240
        while busy() or busy():
            assert time.monotonic() < deadline, "the window does not come to rest"
            pause(50 if self.session.jobs.active else 3, self.session.jobs.ended)

    def item(self, name):
        return next(item for item in self.session.items if name in item.name)

    def stored(self, name, author="A"):
        """An author's points on a scan, read afresh from the project's file."""
        entry = self.item(name).entry
        works = Project(self.session.project.folder).attach([entry])
        return works[entry].by(author) if works else {}

    def choose(self, name):
        """Click a scan in the list."""
        scans = self.window.scans
        index = scans.view.model().index(scans.shown.index(self.item(name)))
        scans.view.scrollTo(index)
        QTest.mouseClick(scans.view.viewport(), LEFT, pos=scans.view.visualRect(index).center())
        self.settle()

    def press(self, keys):
        self.activate()
        QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(keys))
        self.settle()

    def annotate_as(self, name):
        self.window.switch_to("Landmark")
        workspace = self.window.workspace
        if self.session.annotator:
            self.session.set_annotator("")
        workspace.name_field.clear()
        QTest.keyClicks(workspace.name_field, name)
        QTest.keyClick(workspace.name_field, Qt.Key.Key_Return)
        self.settle()
        return workspace

    @property
    def view(self):
        return self.window.workspace.views[0]

    def on_screen(self, position):
        """Of a point in the frame of the scan's file."""
        return self.view.project(
            transform(self.view.placement @ self.view.display.to_world, np.array(position))
        )

    def on_skin(self, position):
        """As `on_screen`; for a point in a hole or on the outline, the nearest skin towards the middle."""
        at, middle = self.on_screen(position), QPointF(self.view.rect().center())
        tries = (at + (middle - at) * share for share in np.arange(0, 0.3, 0.005))
        return next(place for place in tries if self.view.pick(place) is not None)

    def mouse(self, kind, at, *, keys=NO_KEY, view=None):
        """Through the window, so that Qt decides which widget gets it; positions may be fractional."""
        place = (view or self.view).mapTo(self.window, QPointF(at))
        button = NO_BUTTON if kind == QEvent.Type.MouseMove else LEFT
        held = NO_BUTTON if kind == QEvent.Type.MouseButtonRelease else LEFT
        event = QMouseEvent(kind, place, self.window.mapToGlobal(place), button, held, keys)
        QApplication.sendEvent(self.window.windowHandle(), event)

    def click(self, at, **options):
        self.mouse(QEvent.Type.MouseButtonPress, at, **options)
        self.mouse(QEvent.Type.MouseButtonRelease, at, **options)

    def drag(self, start, end, **options):
        self.mouse(QEvent.Type.MouseButtonPress, start, **options)
        for share in 0.3, 0.6, 1:
            self.mouse(QEvent.Type.MouseMove, start + (end - start) * share, **options)
        self.mouse(QEvent.Type.MouseButtonRelease, end, **options)
        self.settle()

    def drop(self, *paths):
        files = QMimeData()
        files.setUrls([QUrl.fromLocalFile(path) for path in paths])
        self.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, files, LEFT, NO_KEY))
        self.settle()

    def answer(self, *steps):
        """Deal with the next modal dialogs: each step is a button's text, or a function of the dialog."""

        def look(handled=None, left=steps):
            dialog = QApplication.activeModalWidget()
            if dialog is None or dialog is handled:
                QTimer.singleShot(10, lambda: look(handled, left))
                return
            if left[1:]:
                QTimer.singleShot(10, lambda: look(dialog, left[1:]))
            if callable(left[0]):
                left[0](dialog)
            else:
                next(button for button in dialog.buttons() if button.text() == left[0]).click()

        QTimer.singleShot(0, look)

    def message(self):
        """Read and dismiss the message that is showing."""
        (box,) = (box for box in self.window.findChildren(QMessageBox) if box.isVisible())
        text = box.text()
        box.close()
        return text

    def close(self):
        if self.window:
            self.window.close()
            self.window.deleteLater()
            self.window = None
            pause(0)
