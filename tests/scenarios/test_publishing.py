import docx
from PySide6.QtCore import Qt

from engine.prediction import trained_model
from engine.stats.thresholds import Threshold
from engine.storage.model_file import open_model
from tests.gui.pages.test_pages import predict_file
from tests.support import people


def test_a_figure_of_two_panels_is_kept_and_reaches_the_report(user):
    user.run()
    user.click("Export ROC curves")
    dialog = user.dialog
    dialog.words.curves.item(0).setText("Ours")
    dialog.words.curves.item(1).setCheckState(Qt.CheckState.Unchecked)
    hidden = dialog.words.curves.item(1).text()
    user.choose(dialog.paper.preset, "Journal, two")
    dialog.add_panel("gains")
    user.settle()
    figure = user.pick("figure.svg")
    user.click("Save…")
    svg = figure.read_text("utf-8")
    assert ">Ours" in svg and ">B<" in svg and hidden not in svg

    user.click("Export ROC curves")
    assert user.dialog.letters.count() == 2 and user.dialog.paper.width_mm.value() == 175
    user.click("Cancel")

    user.menu("Export report…")
    user.dialog.title.setText("Who leaves?")
    for key, box in user.dialog.sections.items():
        box.setChecked(key == "results")
    report = user.pick("r.docx")
    user.click("Save…")
    paragraphs = [each.text for each in docx.Document(report).paragraphs]
    assert paragraphs[0] == "Who leaves?" and paragraphs[2] == "1. Results"
    assert any(text.startswith("Figure 1. (A) ROC curves") for text in paragraphs)
    assert user.session.project.report_settings.sections == ("results",)


def test_the_report_holds_the_list_the_changes_and_the_case_on_show(user):
    user.run(keys=["logistic"])
    page = user.turn_to("predict")
    predict_file(user, people(150, 7).drop(columns="left").assign(age=lambda rows: rows.age + 15))
    listed = user.cells(page.list.table)[:25]
    case = user.turn_to("explain", "case")
    case.open_row(4)
    user.settle()
    user.menu("Export report…")
    for key, box in user.dialog.sections.items():
        box.setChecked(key in ("case", "list", "changes"))
    report = user.pick("r.docx")
    user.click("Save…")
    document = docx.Document(report)
    values, top, changes = (
        [[cell.text for cell in row.cells] for row in table.rows[1:]] for table in document.tables
    )
    said = " ".join(each.text for each in document.paragraphs)
    assert f"Row 6: the model gives a {case.chance.lead}" in said
    assert values[0] == ["age", f"{people().age[4]:g}"]
    assert top == listed and ["age", "Shifted"] in [row[:2] for row in changes]


def test_a_chart_exported_at_once_has_the_new_threshold(user):
    user.run(keys=["logistic"])
    user.session.edit(user.session.plan.with_threshold("logistic", Threshold("fixed", 0.2)))
    user.click("Export ROC curves")
    assert "threshold 0.20" in user.dialog.figure.caption
    user.click("Cancel")


def test_every_use_of_a_model_shares_one_fit(user, monkeypatch):
    fitted, fit = [], trained_model.fit

    def counted_fit(analysis, key, pool, control):
        fitted.append(key)
        return fit(analysis, key, pool, control)

    monkeypatch.setattr(trained_model, "fit", counted_fit)
    user.run(keys=["logistic"])
    user.turn_to("explain")
    user.session.edit(user.session.plan.with_threshold("logistic", Threshold("fixed", 0.2)))
    user.turn_to("predict")
    saved = user.pick("m.foldwise-model")
    user.click("Save the model…")
    user.click("Save model…")
    slides = user.pick("s.pptx")
    user.menu("Export slides…")
    user.menu("Export report…")
    report = user.pick("r.docx")
    user.click("Save…")
    assert fitted == ["logistic"] and slides.exists() and report.exists()
    assert open_model(saved).card.threshold == open_model(saved).model.threshold == 0.2
