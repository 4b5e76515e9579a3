"""The course on JupyterHub, with the settings and the start script that docs/serving.md gives."""

import os
import re
import subprocess

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright

import emlib
from tests.support.jupyterhub import run_jupyterhub
from tests.support.jupyterlab import CHROMIUM, NOTEBOOK_PANEL
from tools import published_data
from tools.paths import NOTEBOOK_DIRECTORY, ROOT

pytestmark = pytest.mark.skipif(os.name == "nt", reason="JupyterHub does not run on Windows")

LESSON_NAME = "01-two-coins.ipynb"


@pytest.mark.usefixtures("browser")
def test_concurrent_users_have_independent_explorers_and_files(tmp_path):
    usernames = ("ada", "bo")
    slider_fractions = (0.2, 0.9)
    lesson = published_data.read_lesson(NOTEBOOK_DIRECTORY / LESSON_NAME)
    original_content = nbformat.writes(lesson).encode()
    with run_jupyterhub(tmp_path, usernames) as hub, sync_playwright() as playwright:
        lesson_copies = [hub.get_notebook_directory(name) / LESSON_NAME for name in usernames]
        for path in lesson_copies:
            path.parent.mkdir(parents=True)
            path.write_bytes(original_content)
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        labs = [hub.log_in(browser, username) for username in usernames]
        for lab in labs:
            lab.page.wait_for_function(
                "window.jupyterapp "
                f"&& {NOTEBOOK_PANEL}?.context?.path.endsWith('00-start-here.ipynb')"
            )
            assert lab.page.url.startswith(lab.server.url)
            lab.open_notebook(LESSON_NAME, close_current=False)
        for lab in labs:
            lab.run_all_cells()
        steppers = [next(lab.iterate_explorers()) for lab in labs]
        for lab, stepper, fraction in zip(labs, steppers, slider_fractions):
            lab.drag_slider(stepper.locator(".widget-slider").first, fraction)
            lab.wait_for_idle_kernel()

        model = emlib.TwoCoins(heads=[5, 9, 8, 4, 7], tosses=10)
        expected_thetas = []
        for stepper, fraction in zip(steppers, slider_fractions):
            start = [float(text) for text in stepper.locator(".widget-readout").all_text_contents()]
            assert start == pytest.approx([fraction, 0.5], abs=0.03)
            status = stepper.get_by_role("status")
            expect(status).to_contain_text("a = {:.2f}, b = {:.2f}".format(*start))
            for button_label in ("E-step", "M-step"):
                stepper.get_by_role("button", name=button_label).click()
                expect(status).to_contain_text(f"{button_label} 1")
            expected_thetas.append(model.m_step(model.e_step(start)))
        for stepper, expected_theta in zip(steppers, expected_thetas):
            for estimate in expected_theta:
                expect(stepper.get_by_role("status")).to_contain_text(f"= {estimate:.3f}")

        labs[0].execute_command("docmanager:save")
        assert lesson_copies[0].read_bytes() != original_content
        assert lesson_copies[1].read_bytes() == original_content
        # docs is a symbolic link to a directory outside the user's home directory.
        labs[1].execute_command("docmanager:open", path="docs/notation.md")
        expect(labs[1].page.locator(".jp-MarkdownViewer h1")).to_contain_text("Notation")
        assert hub.get_listening_addresses() == {"127.0.0.1"}
        browser.close()


def run_start_script(home_directory, repository_directory):
    environment = os.environ | {"HOME": str(home_directory), "REPO_DIR": str(repository_directory)}
    subprocess.run([ROOT / "binder/start", "true"], env=environment, check=True, timeout=60)


def test_start_script_keeps_edited_lessons_and_restores_deleted_lessons(tmp_path):
    run_start_script(tmp_path, ROOT)
    edited_path, deleted_path, *_ = sorted((tmp_path / "notebooks").iterdir())
    edited_path.write_text("edited")
    deleted_path.unlink()

    run_start_script(tmp_path, ROOT)

    assert edited_path.read_text() == "edited"
    assert deleted_path.read_bytes() == (NOTEBOOK_DIRECTORY / deleted_path.name).read_bytes()
    assert (tmp_path / "notebooks/zh" / LESSON_NAME).exists()
    for lesson_path in (tmp_path / "notebooks").rglob("*.ipynb"):
        text = lesson_path.read_text(encoding="utf-8")
        for link_target in re.findall(r"\]\((\.\./[\w./-]+)", text):
            assert (lesson_path.parent / link_target).exists()


def test_start_script_copies_nothing_when_repository_is_home_directory(tmp_path):
    """That is the layout on Binder."""
    run_start_script(tmp_path, tmp_path)
    assert list(tmp_path.iterdir()) == []


def read_requirements(relative_path):
    text = (ROOT / relative_path).read_text(encoding="utf-8")
    return set(re.findall(r"^\w\S*", text, re.MULTILINE))


def test_image_requirements_are_subset_of_tested_requirements():
    image_requirements = read_requirements("binder/requirements.txt")
    assert image_requirements
    assert image_requirements <= read_requirements("requirements-dev.txt")
