"""Questions and messages."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QMessageBox, QVBoxLayout, QWidget

SHOWN_LINES = 8


def _message(parent: QWidget, text: str, lines: Sequence[str]) -> QMessageBox:
    more = [f"… and {len(lines) - SHOWN_LINES} more"] if len(lines) > SHOWN_LINES else []
    box = QMessageBox(parent, textFormat=Qt.TextFormat.PlainText)
    box.setWindowTitle("faceviewer")
    box.setText("\n\n".join(filter(None, [text, "\n".join([*lines[:SHOWN_LINES], *more])])))
    if more:
        box.setDetailedText("\n".join(lines))
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def tell(parent: QWidget, text: str, lines: Sequence[str] = ()) -> None:
    """Not again while it still shows: a fault in a timer or in painting would pile up messages."""
    box = _message(parent, text, lines)
    if any(other.isVisible() and other.text() == box.text() for other in parent.findChildren(QMessageBox)):
        box.deleteLater()
    else:
        box.open()


def ask(parent: QWidget, text: str, answers: Sequence[str], lines: Sequence[str] = ()) -> str:
    """The last answer is the safe one, which Escape gives."""
    box = _message(parent, text, lines)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose, False)
    roles = [QMessageBox.ButtonRole.AcceptRole] * (len(answers) - 1) + [QMessageBox.ButtonRole.RejectRole]
    buttons = [box.addButton(answer, role) for answer, role in zip(answers, roles)]
    box.setDefaultButton(buttons[-1])
    box.exec()
    box.deleteLater()
    return next((answer for answer, one in zip(answers, buttons) if one is box.clickedButton()), answers[-1])


def confirm(parent: QWidget, title: str, content: QWidget, verb: str) -> bool:
    """Show a form, whose fields can still be read afterwards."""
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setMinimumWidth(420)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel, dialog)
    buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole).setDefault(True)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    layout = QVBoxLayout(dialog)
    layout.addWidget(content)
    layout.addWidget(buttons)
    accepted = dialog.exec() == QDialog.DialogCode.Accepted
    dialog.deleteLater()
    return accepted


def present(parent: QWidget, title: str, content: QWidget, size: QSize) -> QDialog:
    """Show something beside the window, which stays usable."""
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    QVBoxLayout(dialog).addWidget(content)
    dialog.resize(size)
    dialog.show()
    return dialog


def choose_folder(parent: QWidget, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title)
    return Path(name) if name else None


def choose_file(parent: QWidget, title: str, kinds: str = "All files (*)") -> Path | None:
    name = QFileDialog.getOpenFileName(parent, title, "", kinds)[0]
    return Path(name) if name else None


def choose_files(parent: QWidget, title: str, suffixes: Sequence[str]) -> list[Path]:
    patterns = " ".join(f"*{case}" for suffix in suffixes for case in (suffix, suffix.upper()))
    return [
        Path(name)
        for name in QFileDialog.getOpenFileNames(
            parent, title, "", f"Supported files ({patterns});;All files (*)"
        )[0]
    ]


def choose_target(parent: QWidget, title: str, name: str) -> Path | None:
    """A file to write, with the extension of the suggested `name`."""
    dialog = QFileDialog(
        parent, title, "", f"*{Path(name).suffix}", acceptMode=QFileDialog.AcceptMode.AcceptSave
    )
    dialog.setDefaultSuffix(Path(name).suffix)
    dialog.selectFile(name)
    accepted = dialog.exec()
    dialog.deleteLater()
    return Path(dialog.selectedFiles()[0]) if accepted else None
