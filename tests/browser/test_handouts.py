"""The handout site, opened from file: URLs in an offline browser."""

import html
import re
from urllib.parse import unquote

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from emlib.i18n import use_language
from tests.support import lessons
from tests.support.jupyterlab import CHROMIUM
from tools import published_data
from tools.handouts.markdown import render_mathml
from tools.handouts.site import build_site
from tools.paths import NOTEBOOK_DIRECTORY

PHONE_VIEWPORT = {"width": 390, "height": 800}
MAX_PAGE_BYTES = 3e6
EXTERNAL_RESOURCE_PATTERN = re.compile('<link|src="(?!data:)')
RELATIVE_LINK_PATTERN = re.compile(r'href="(?!https:)([^"#]*)#?([^"]*)"')
UNRENDERED_MARKDOWN_PATTERN = re.compile(r"\$|\*\*[^\w(\s]")


@pytest.fixture(scope="module")
def site_directory(tmp_path_factory):
    output_directory = tmp_path_factory.mktemp("site")
    lesson_paths = list(lessons.ALL_PATHS.values())
    build_site(lesson_paths, output_directory, read_lesson=published_data.read_lesson)
    return output_directory


@pytest.fixture(scope="module")
def page(browser):
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=CHROMIUM)
        page = chromium.new_page(offline=True, viewport=PHONE_VIEWPORT, is_mobile=True)
        script_errors = []
        page.on("pageerror", lambda error: script_errors.append(error))
        yield page
        assert script_errors == []


def open_handout(page, site_directory, lesson_number):
    """Return the locators of the page's explorers."""
    lesson_path = lessons.ALL_PATHS[lesson_number].relative_to(NOTEBOOK_DIRECTORY)
    page.goto((site_directory / lesson_path.with_suffix(".html")).as_uri())
    return page.locator(".emlib-explorer").all()


def strip_tags(markup):
    return html.unescape(re.sub("<[^>]*>", "", markup))


def test_pages_are_small_and_self_contained_with_valid_links(site_directory):
    for path in site_directory.rglob("*.html"):
        text = path.read_text("utf-8")
        assert path.stat().st_size < MAX_PAGE_BYTES
        assert not EXTERNAL_RESOURCE_PATTERN.search(text)
        for target, fragment in RELATIVE_LINK_PATTERN.findall(text):
            target_path = (path.parent / unquote(target)).resolve() if target else path
            assert target_path.is_relative_to(site_directory.resolve())
            assert target_path.is_file(), (path, target)
            if fragment:
                assert f'id="{fragment}"' in target_path.read_text("utf-8"), (path, target)


@pytest.mark.parametrize("lesson_number", lessons.ALL_PATHS)
def test_each_button_gives_same_status_as_in_notebook(page, site_directory, lesson_number):
    language = "zh" if lesson_number in lessons.CHINESE_PATHS else "en"
    # Bypass the cache, because the clicks change the explorers.
    notebook_explorers = lessons.run_lesson.__wrapped__(lesson_number)[1]
    page_explorers = open_handout(page, site_directory, lesson_number)
    for page_explorer, notebook_explorer in zip(page_explorers, notebook_explorers, strict=True):
        page_buttons = page_explorer.locator(".emlib-row button")
        expect(page_buttons.first).to_be_attached()
        button_pairs = list(zip(page_buttons.all(), notebook_explorer.buttons.values()))
        for page_button, notebook_button in button_pairs * 2:
            expect(page_button).to_have_text(notebook_button.description)
            page_button.click()
            with use_language(language):
                notebook_button.click()
            expected_status = strip_tags(notebook_explorer.status)
            expect(page_explorer.get_by_role("status")).to_have_text(expected_status)

    assert page.evaluate("document.documentElement.scrollWidth") == PHONE_VIEWPORT["width"]
    paragraph_text = "".join(page.locator("main p").all_inner_texts())
    assert not UNRENDERED_MARKDOWN_PATTERN.search(paragraph_text)
    details_count = page.locator("details").count()
    assert details_count > 0
    assert page.locator("details:has(summary + *)").count() == details_count


def test_start_grid_playback_navigation_and_print_style_work(page, site_directory):
    (explorer,) = open_handout(page, site_directory, "00")
    drag_area = explorer.locator(".emlib-grab")
    status = explorer.get_by_role("status")
    box = drag_area.bounding_box()
    drag_area.click(position={"x": box["width"] * 0.25 / 1.1, "y": box["height"] * 0.35 / 1.1})
    expect(explorer.locator(".emlib-row b")).to_have_text(["0.2", "0.7"])
    expect(status).to_contain_text("a = 0.5196; b = 0.7968")
    explorer.get_by_label("start b").fill("0.2")
    expect(status).to_contain_text("a = 0.6600; b = 0.6600")

    explorer.get_by_role("button", name="Reset").click()
    explorer.get_by_role("button", name="play").click()
    expect(status).to_contain_text("Iteration")
    expect(status).to_contain_text("Converged after 20 steps")

    page.locator("[rel=next]").first.click()
    expect(page).to_have_title(re.compile("^1"))
    page.emulate_media(media="print")
    expect(page.locator(".emlib-covered .emlib-panel").first).to_be_visible()
    page.emulate_media(media="screen")


def test_custom_lesson_renders_images_and_math_without_solutions(page, tmp_path):
    Image.new("RGB", (9, 9)).save(tmp_path / "dot.png")
    cells = [
        new_markdown_cell("# A <i>&\n![dot](dot.png) [missing](../notes.md) $\\boxed{x}$"),
        new_code_cell("import matplotlib.pyplot as plt\nplt.plot([1, 2])"),
        new_code_cell("from IPython.display import Math\nMath('x^2')"),
        new_code_cell("from emlib.exercises import *\ncustom = Exercise(lambda x: 'secret', [1])"),
        new_code_cell("def f(x):\n    return 'secret'\ncheck(f, custom)"),
        new_markdown_cell("<details><summary>Solution</summary>\n\nsecret\n\n</details>"),
    ]
    lesson_path = tmp_path / "20 custom.ipynb"
    nbformat.write(nbformat.v4.new_notebook(cells=cells), lesson_path)
    output_directory = tmp_path / "site"

    build_site([lesson_path], output_directory, include_solutions=False)

    assert not (output_directory / "worksheet-key.html").exists()
    page.goto((output_directory / "index.html").as_uri())
    page.get_by_role("link", name="A <i>&").click()
    assert "secret" not in page.content()
    assert "Not attempted" in page.content()
    is_loaded_script = "images => images.map(image => image.naturalWidth > 0)"
    assert page.locator("img").evaluate_all(is_loaded_script) == [True, True]
    assert page.locator("math").count() == 2
    assert page.locator("main a").count() == 0
    expect(page.locator("menclose")).to_have_css("border-top-style", "solid")


@pytest.mark.parametrize(
    ("tex", "expected_text"),
    [
        (r"\mathbf{x1}", "𝐱𝟏"),
        (r"\boldsymbol{\theta 2}", "𝜽𝟐"),
        (r"\mathcal N \mathscr{L}", "𝒩ℒ"),
        (r"\mathbb{RE}", "ℝ𝔼"),
    ],
)
def test_math_font_commands_become_styled_unicode_characters(tex, expected_text):
    assert strip_tags(render_mathml(tex)) == expected_text
