"""The Run button, which becomes Cancel, with progress and the time left."""

from PySide6.QtWidgets import QProgressBar, QWidget

from engine.common import words
from engine.jobs.control import Progress
from engine.validation.forecast import CostWarning
from gui.dialogs.findings import NO_OUTCOME, remedy_links
from gui.session.running import Runner
from gui.session.state import FIT, Session
from gui.widgets import parts
from gui.widgets.asking import tell
from gui.widgets.fitted import FittedText


class RunPanel(QWidget):
    def __init__(self, session: Session, runner: Runner) -> None:
        super().__init__()
        self._session, self._runner, self._group = session, runner, ""
        self._is_narrow = False
        self.button = parts.button("Run", self.toggle, look="primary")
        self.bar = QProgressBar(textVisible=False, maximum=1000)
        self.bar.setAccessibleName("Progress")
        self.status = FittedText(2, "muted")
        self.skip = parts.button(
            "Skip it",
            lambda: runner.skip(self._group),
            "Stop this classifier; the rest go on.",
            "link",
        )
        line = parts.row(self.status, self.skip)
        line.setStretch(0, 1)
        self._progress = parts.holder(parts.column(line, self.bar, spacing=2))
        self.setLayout(parts.column(self._progress, self.button))
        session.tasks.changed.connect(self._refresh)
        session.opened.connect(self.button.setFocus)
        session.tasks.progressed.connect(self._progressed)
        runner.cautioned.connect(self._caution)
        runner.needs_target.connect(self._ask_target)
        self._refresh()

    def narrow(self, is_narrow: bool) -> None:
        """On the rail there is room for the button alone."""
        self._is_narrow = is_narrow
        self.button.setProperty("narrow", is_narrow)
        self.button.setStyleSheet("/**/" if is_narrow else "")  # Any change restyles it.
        self._refresh()

    def toggle(self) -> None:
        if self._runner.is_busy:
            self._runner.cancel()
        else:
            self._runner.run()

    def _refresh(self) -> None:
        busy = self._runner.is_busy
        self.button.setText(("Stop" if self._is_narrow else "Cancel") if busy else "Run")
        self.button.setToolTip(
            "Stop, and keep what has finished (Esc)" if busy else "Compare the classifiers (Ctrl+R)"
        )
        self.button.setEnabled(self._session.dataset is not None)
        self._progress.setVisible(busy and not self._is_narrow)
        if not busy:
            self.bar.setValue(0)
            self.status.setText("Starting…")
            self.skip.hide()

    def _progressed(self, lane: str, progress: Progress) -> None:
        if lane == FIT:
            self._group = progress.group
            self.skip.setVisible(bool(progress.group))
            self.bar.setValue(max(self.bar.value(), round(1000 * progress.share)))
            left = words.duration(progress.seconds_left or 0)
            self.status.setText(f"About {left} left\n{progress.label}")

    def _ask_target(self) -> None:
        session = self._session
        if offers := session.findings:
            answers = remedy_links(self, session, offers[0])
            answers = {parts.literal(name): act for name, act in answers.items()}
            tell(self, offers[0].message, answers, "Cancel")
        else:
            tell(self, NO_OUTCOME)

    def _caution(self, caution: CostWarning) -> None:
        def run_cheaper() -> None:
            self._session.edit(caution.cheaper or self._session.plan)
            self._runner.run(anyway=True)

        answers = {"Run the quicker plan": run_cheaper} if caution.cheaper else {}
        answers["Run as it is"] = lambda: self._runner.run(anyway=True)
        tell(self, f"{caution.message}\n\n{caution.offer}".strip(), answers, "Cancel")  # type: ignore[arg-type]
