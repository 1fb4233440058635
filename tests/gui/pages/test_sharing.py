from tests.support import people


def test_the_selected_classifier_is_shared_in_a_way_that_suits_it(user):
    user.run(keys=("naive-bayes",))
    user.turn_to("predict")
    user.click("Share the model…")
    offered = {way.suffix: each.isEnabled() for way, each in user.dialog.choices.items()}
    assert offered == {".html": True, ".xlsx": False, ".sql": False}
    path = user.pick("form")
    user.click("Save…")
    assert "Naive Bayes, fitted in Foldwise on 240 people" in path.with_suffix(".html").read_text(
        "utf-8"
    )


def test_the_texts_that_a_file_will_hold_are_shown_first(user):
    frame = people()
    frame.loc[0, "plan"] = "bespoke"
    user.run(frame)
    user.turn_to("predict")
    for button in ("Share the model…", "Save the model…"):
        user.click(button)
        shown = user.dialog.contents.toPlainText()
        assert "Categories of “plan” (3):\nbasic · plus · pro" in shown
        assert "bespoke" not in shown
        user.click("Cancel")
