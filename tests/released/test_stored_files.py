"""The files that each release wrote for a user still open whole, and are never overwritten.

record.py produced them with the release's own code: faithful-responsibilities.xlsx and .csv by
running lesson 09, and the entries of typed-tosses.json by typing into `views.your_tosses`. The
workbook and the typed-tosses file are both version 1 of their formats.
"""

import shutil
from pathlib import Path

import ipywidgets
import pandas as pd
import pytest

import emlib
from emlib import datasets, views
from tests.released import find_records, read_json
from tests.support.assertions import assert_close

pytestmark = pytest.mark.usefixtures("temporary_cwd")

DATA_COLUMNS = ["eruptions", "waiting"]
PROBABILITY_COLUMNS = ["component 1", "component 2"]


def list_result_files():
    parameters = []
    for suffix in ("xlsx", "csv"):
        for commit, path in find_records(f"faithful-responsibilities.{suffix}").items():
            parameters.append(pytest.param(path, id=f"{commit}-{suffix}"))
    return parameters


def list_typed_tosses():
    parameters = []
    for commit, path in find_records("typed-tosses.json").items():
        for index, record in enumerate(read_json(path)):
            parameters.append(pytest.param(record, id=f"{commit}-{index}"))
    return parameters


def find_text_areas(widget):
    if isinstance(widget, ipywidgets.Textarea):
        return [widget]
    text_areas = []
    for child in getattr(widget, "children", ()):
        text_areas += find_text_areas(child)
    return text_areas


@pytest.mark.parametrize("path", list_result_files())
def test_released_result_opens_with_every_cell(path):
    sheet = emlib.Sheet(path, DATA_COLUMNS + PROBABILITY_COLUMNS)
    fit = emlib.fit(emlib.GaussianMixture(datasets.faithful(), 2))
    r = fit.responsibilities()

    assert list(sheet.table.columns) == [*DATA_COLUMNS, "likeliest", *PROBABILITY_COLUMNS]
    assert_close(sheet.data[DATA_COLUMNS], datasets.faithful(), 0)
    assert_close(sheet.data[PROBABILITY_COLUMNS], r, 5.1e-5)  # saved with four decimals
    assert list(sheet.table["likeliest"]) == [PROBABILITY_COLUMNS[j] for j in r.argmax(axis=1)]


@pytest.mark.parametrize("path", list_result_files())
def test_saving_a_different_result_keeps_the_released_file(path):
    shutil.copy(path, path.name)
    table = pd.DataFrame(datasets.faithful(), columns=DATA_COLUMNS)
    data_path = Path(f"faithful{path.suffix}")
    if path.suffix == ".xlsx":
        table.to_excel(data_path, index=False)
    else:
        table.to_csv(data_path, index=False)
    sheet = emlib.Sheet(data_path, ["waiting"])

    saved_path = sheet.save(emlib.fit(emlib.GaussianMixture(sheet.data, 2)))

    assert saved_path.name == path.name
    assert Path(f"{path.stem}-earlier-1{path.suffix}").read_bytes() == path.read_bytes()


@pytest.mark.parametrize("record", list_typed_tosses())
def test_released_typed_tosses_load_from_the_default_file_name(record):
    path = Path(record["file_name"])
    content = record["content"].encode("utf-8")
    path.write_bytes(content)

    explorer = views.your_tosses(getattr(emlib, record["model"]), record["default_text"])

    (text_area,) = find_text_areas(explorer)
    assert text_area.value == record["content"]
    assert 'role="alert"' not in explorer.status
    assert list(Path().iterdir()) == [path]
    assert path.read_bytes() == content
