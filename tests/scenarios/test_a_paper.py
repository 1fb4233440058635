"""From two cohorts' files to a Word report with both tables, the card and a shared figure."""

import docx

from tests.follow_up_support import cohort


def test_two_cohorts_become_a_paper(user):

    own, other = (
        cohort(rows, seed).replace({"status": {2: 0}}) for rows, seed in ((400, 0), (250, 1))
    )
    user.open(own)
    user.follow(user.window.checks.notices[0], "Predict the event within a time…")
    user.wait(lambda: user.dialog.is_settled)
    user.click("Continue")
    user.only("points", "plain-logistic")
    user.click("Run")
    user.session.results.select("plain-logistic")
    tab = user.turn_to("explain", "model")
    user.choose(tab.column, "age")
    user.choose(tab.step, "per 10")
    user.session.results.select("points")
    user.turn_to("predict")
    other.to_csv(user.pick("other.csv"), index=False)
    user.click("Predict a file…")
    summary = user.turn_to("data", "summary")
    user.click("p-values")
    assert user.cells(summary.table)[0][:3] == ["Rows, n", "400", "250"]
    user.reopen(user.save())

    user.menu("Export report…")
    report = user.pick("r.docx")
    user.click("Save…")
    document = docx.Document(report)
    rows = [[cell.text for cell in row.cells] for table in document.tables for row in table.rows]
    assert ["Characteristic", "Development", "Separate test", "SMD", "p"] in rows
    ages = [f"{each.age.mean():.1f} ({each.age.std():.1f})" for each in (own, other)]
    assert ["age, mean (SD)", *ages] in [row[:3] for row in rows]
    assert any("Unadjusted odds ratio" in row for row in rows)
    assert ["age", "per 10"] in [row[:2] for row in rows]
    assert ["Column", "Condition", "Points"] in rows
    said = [each.text for each in document.paragraphs]
    assert "within" in said[0]
    figure = next(text for text in said if text.startswith("Figure") and "in both cohorts" in text)
    assert "with the event within" in figure
    assert not any("mean chance of" in text for text in said if "in validation" in text)
