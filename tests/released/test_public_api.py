"""The names and signatures that each release's user docs and lessons use still exist.

record.py inspected them with the release's own code, and wrote public-api.jsonl. A parameter is
recorded only if the docs or a lesson give its name. New optional parameters are allowed.
"""

import pytest

from tests.released import find_records, public_api, read_json_lines

RECORD_PATHS = find_records("public-api.jsonl")


@pytest.fixture(scope="module")
def public_objects():
    return public_api.create_public_objects()


def read_records(commit, key):
    """Return the release's records that have the entry `key`."""
    records = [record for record in read_json_lines(RECORD_PATHS[commit]) if key in record]
    assert records
    return records


@pytest.mark.parametrize("commit", RECORD_PATHS)
def test_released_names_exist(commit, public_objects):
    missing_names = []
    for record in read_records(commit, "name"):
        if not hasattr(public_objects[record["owner"]], record["name"]):
            missing_names.append(f"{record['owner']}.{record['name']}")
    assert missing_names == []


@pytest.mark.parametrize("commit", RECORD_PATHS)
def test_released_signatures_are_compatible(commit, public_objects):
    actual = {}
    expected = {}
    for record in read_records(commit, "parameters"):
        function = getattr(public_objects[record["owner"]], record["name"])
        parameters = public_api.describe_parameters(function)
        qualified_name = f"{record['owner']}.{record['name']}"
        actual[qualified_name] = public_api.count_required_parameters(function)
        expected[qualified_name] = record["required_count"]
        for name, description in record["parameters"].items():
            actual[f"{qualified_name}({name})"] = parameters.get(name)
            expected[f"{qualified_name}({name})"] = description
    assert actual == expected


@pytest.mark.parametrize("commit", RECORD_PATHS)
def test_theta_keeps_its_field_names_and_order(commit, public_objects):
    for record in read_records(commit, "theta_fields"):
        model = public_objects[record["owner"]]
        assert public_api.get_theta_fields(model) == record["theta_fields"], record["owner"]
