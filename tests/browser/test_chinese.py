"""Chinese and English lessons in one JupyterLab."""

import pytest
from playwright.sync_api import expect

from tests.support import lessons
from tests.support.jupyterlab import NOTEBOOK_PANEL, open_jupyterlab

pytestmark = pytest.mark.usefixtures("browser")


def assert_preset_status(lab, button_label, expected_status):
    """Click a preset of the notebook's second explorer, and check the status line."""
    explorers = lab.iterate_explorers()
    next(explorers)
    explorer = next(explorers)
    explorer.get_by_role("button", name=button_label).click()
    expect(explorer.get_by_role("status")).to_contain_text(expected_status)


def test_each_notebook_keeps_its_language_in_chinese_jupyterlab():
    english_name = lessons.ENGLISH_PATHS["01"].name
    chinese_name = f"zh/{english_name}"
    with open_jupyterlab(settings_directory="binder/zh") as lab:
        lab.run_notebook(chinese_name)
        assert_preset_status(lab, "镜像初值", "b = 0.7968；对数似然")

        lab.open_notebook(english_name, close_current=False)
        lab.run_all_cells()
        assert_preset_status(lab, "Mirror image", "b = 0.7968; log-likelihood")

        lab.open_notebook(chinese_name, close_current=False)
        assert_preset_status(lab, "两币相同", "硬币 A 与硬币 B 初值相同")

        expect(lab.page.get_by_role("menuitem", name="运行")).to_be_visible()
        expect(lab.page.locator("[data-mjx-error]")).to_have_count(0)
        lab.scroll_to_cell(0).get_by_role("link", name="English").click()
        lab.page.wait_for_function(f"{NOTEBOOK_PANEL}.context.path == 'notebooks/{english_name}'")
