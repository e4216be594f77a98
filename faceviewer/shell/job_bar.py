"""The running job, in the status bar."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QToolButton, QWidget

from faceviewer.shell.jobs import Jobs
from faceviewer.shell.widgets import label


class JobBar(QWidget):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._jobs = jobs
        self._title, self._bar = label(role="muted"), QProgressBar(textVisible=False)
        self._title.setWordWrap(False)
        self._title.setMinimumWidth(0)
        self._bar.setFixedWidth(140)
        self.stop = QToolButton(autoRaise=True)
        self.stop.setText("Stop")
        self.stop.clicked.connect(jobs.stop_titled)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 6, 0)
        for widget in self._title, self._bar, self.stop:
            layout.addWidget(widget)
        self.setFixedHeight(24)  # so that the views keep their size as jobs come and go
        timer = QTimer(self, interval=150)
        timer.timeout.connect(self._refresh)
        timer.start()
        self._refresh()

    def _refresh(self) -> None:
        job = next((job for job in reversed(self._jobs.active) if job.title and not job.cancelled()), None)
        self._bar.setVisible(job is not None)
        self.stop.setVisible(job is not None)
        self._title.setText(
            job.title + (f": {job.done:,} of {job.total:,}" if job.total else "…") if job else ""
        )
        if job:
            self._bar.setMaximum(job.total)
            self._bar.setValue(job.done)
