"""From a raw log of orders to the list of who will not come again."""

import pandas as pd

from tests.gui.dialogs.test_step_forms import Mender
from tests.log_support import orders


def test_a_log_goes_from_open_to_an_exported_list_in_seven_steps(user):
    log = orders(300)
    user.only("logistic")  # Only to be quick.
    user.open(log)  # 1
    user.click("Predict who comes again")  # 2
    user.choose(user.dialog.form.answer, "no order")  # 3
    Mender(user).settle()
    user.click("Continue")  # 4
    user.click("Run")  # 5
    user.turn_to("predict")  # 6
    path = user.pick("list.csv")
    user.click("Export the list")  # 7
    user.wait(path.exists)
    listed = pd.read_csv(path)
    assert listed.customer.is_unique and set(listed.customer) <= set(log.customer)
    last_order = log.groupby("customer").date.max()
    assert last_order[listed.customer[:10]].max() < "2023-11-01"
