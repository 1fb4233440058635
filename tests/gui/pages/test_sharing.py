def test_the_selected_classifier_is_shared_in_a_way_that_suits_it(user):
    user.run(keys=("naive-bayes",))
    user.turn_to("predict")
    user.click("Share the model…")
    offered = {way.suffix: each.isEnabled() for way, each in user.dialog.choices.items()}
    assert offered == {".html": True, ".xlsx": False, ".sql": False}
    path = user.pick("form")
    user.click("Save…")
    assert "Naive Bayes, fitted in Foldwise on 240 rows" in path.with_suffix(".html").read_text(
        "utf-8"
    )
