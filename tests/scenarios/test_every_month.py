"""Next month, in the window."""

import pandas as pd

from engine import workflows
from engine.storage.project_file import save_project
from gui.session.predicting import OwnRows
from tests.log_support import orders
from tests.monthly_support import first_month, log_plan, members, table_plan, until

LOG = orders(400, 500)


def saved_log_project(user):
    project = first_month(until(LOG, 360), user.folder / "orders.csv", log_plan())
    save_project(project, user.folder / "p.foldwise")
    user.reopen(user.folder / "p.foldwise")
    return user.folder / "p.foldwise"


def test_next_month_s_list_takes_two_steps_and_the_advice_can_be_overruled(user):
    saved_log_project(user)
    assert not user.window.refresh.notice.isVisible()
    user.turn_to("predict", "list")
    last = user.pick("list.csv")
    user.window.stage.predict.list.export()
    user.settle()
    path, content = user.save(), last.read_bytes()
    until(LOG, 390).to_csv(user.folder / "orders.csv", index=False)

    user.reopen(path)
    user.follow(user.window.refresh.notice, "Refresh")
    assert user.dialog.advice.lead == "Keep the model for now."
    (kept,) = user.folder.glob("list * kept model.csv")
    assert len(pd.read_csv(kept)) == until(LOG, 390).customer.nunique()
    user.click("Close")
    user.turn_to("predict", "list")
    user.window.stage.predictor.use_rows(OwnRows())
    user.settle()
    shown = user.pick("shown.csv")
    user.window.stage.predict.list.export()
    user.settle()
    assert shown.read_bytes() == kept.read_bytes()

    user.menu("Refresh")
    assert user.message.startswith("Nothing has changed")
    user.click("Write the files again")
    user.click("Fit a new model anyway")
    assert len(list(user.folder.glob("shown * renewed model.csv"))) == 1
    assert len(user.session.dataset) == len(until(LOG, 390)) and not user.session.is_stale
    assert last.read_bytes() == content


def test_it_asks_where_a_file_has_gone_and_can_be_cancelled(user):
    saved_log_project(user)
    before = user.session.project
    (user.folder / "orders.csv").unlink()
    until(LOG, 450).to_csv(newer := user.pick("orders 2.csv"), index=False)
    user.menu("Refresh")
    assert "“orders.csv” is no longer in" in user.message
    with user.held(workflows, "find_changes"):
        user.click("Find it…", settle=False)
        user.click("Cancel", settle=False)
    assert user.session.project is before
    user.menu("Refresh")
    user.click("Find it…")
    assert user.session.project.source == str(newer)


def test_a_folder_is_refreshed_when_a_file_is_added(user):
    folder = user.pick("months")
    folder.mkdir()
    for month in (1, 2):
        members(150, month, month=month).to_csv(folder / f"{month}.csv", index=False)
    user.menu("Open a folder…")
    user.session.edit(table_plan())
    user.settle()
    user.click("Run")
    members(500, 3, turn=1, shift=1, month=3).to_csv(folder / "3.csv", index=False)
    user.click("Run")
    assert "has changed" in user.message
    user.click("Cancel")
    user.menu("Refresh")
    assert user.dialog.advice.lead == "Renew the model." and len(user.session.dataset) == 800


def test_a_set_up_is_offered_for_a_file_with_the_same_columns(user):
    saved_log_project(user)
    steps, notice = user.session.plan.selection.steps, user.window.reuse.notice
    user.open(orders(200, 400, 1), "b.csv")
    user.follow(notice, "Use that set-up")
    assert user.session.plan.selection.steps == steps and user.session.dataset.name == "b.csv"
    orders(200, 400, 2).to_csv(user.pick("c.csv"), index=False)
    user.menu("Use this set-up on another file…")
    user.click("Don't save")
    assert user.session.checked.problem.cut_offs and user.session.dataset.name == "c.csv"
    members(100, 0).to_csv(user.pick("d.csv"), index=False)
    user.menu("Open…")
    user.click("Don't save")
    assert not notice.isVisible()
    user.open(orders(200, 400, 3), "e.csv")
    assert "p.foldwise" in notice.lead
    user.follow(notice, "Use that set-up")
    assert user.session.plan.selection.steps == steps
