"""The Checks panel: each open question in full, and how much else there is to see."""

from PySide6.QtWidgets import QFrame

from engine.common import words
from engine.data.checks.finding import Finding
from gui.dialogs.findings import ChecksDialog, answer_links
from gui.panels.panel import PanelHeading
from gui.session.state import Session
from gui.widgets import parts


class ChecksPanel(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setProperty("help", "your-file#answer-the-checks")
        self._session = session
        self.questions: list[Finding] = []
        self.notices: list[parts.Notice] = []
        self.heading = PanelHeading("Checks")
        self.heading.setToolTip("See all that the checks found.")
        self.heading.clicked.connect(self.show_all)
        self.done = parts.Notice("Last answer")
        self.counts = parts.button("", self.show_all, look="link")
        self._asked = parts.column(spacing=4)
        body = self.heading, self._asked, self.done, self.counts
        self.setLayout(parts.column(*body, margin=5, spacing=2))
        session.changed.connect(self._refresh)
        self._refresh()

    def show_all(self) -> None:
        ChecksDialog(self, self._session).open()

    def _refresh(self) -> None:
        session, found = self._session, self._session.standings
        self.setVisible(session.checked is not None)  # Without one, the Data page makes an offer.
        self.questions = found["question"] if session.checked else []
        while len(self.notices) < len(self.questions):
            self.notices.append(parts.Notice("Question"))
            self._asked.addWidget(self.notices[-1])
        for notice in self.notices[len(self.questions) :]:
            notice.say("")
        for notice, finding in zip(self.notices, self.questions, strict=False):
            notice.stacks_links = True
            notice.say(finding.seen, "caution", answer_links(self, session, finding))
            notice.setToolTip(parts.tip(finding.why))
        if session.last_remedy:
            self.done.say(f"Done: {session.last_remedy}.", "good", {"Undo": session.undo})
        else:
            self.done.say("")
        lines = [] if self.questions else ["No question is open"]
        if mended := len(found["mended"]):
            lines.append(f"{words.counted(mended, 'thing')} mended for you")
        if noted := len(found["information"]):
            lines.append(f"{noted:,} for your information")
        self.counts.setText("\n".join(lines))
        self.counts.setVisible(bool(lines))
