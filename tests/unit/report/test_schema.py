"""The JSON Schema of the reports. `command_json` checks every real report against it too."""

import json

import jsonschema
import pytest

from harness.report.schema.__main__ import FILE, json_schema
from tests.support import ROOT, check_report

STORED = {
    "run": "RunReport",
    "run-case-files": "RunReport",
    "trace": "RunReport",
    "compare": "CompareReport",
    "bisect": "BisectReport",
    "minimize": "MinimizeReport",
    "inventory-check": "InventoryCheckReport",
    "inventory-show": "InventoryShowReport",
    "inventory-diff": "InventoryDiffReport",
    "envs-list": "EnvsReport",
    "matrix": "MatrixReport",
}
FOLDER = ROOT / "tests/released/stored/reports"


def test_the_published_schema_is_current():
    assert json.loads(FILE.read_text()) == json_schema(), "Run `make docs`."


def test_every_key_has_a_description():
    assert [
        f"{name}.{key}"
        for name, definition in json_schema()["$defs"].items()
        for key, value in definition["properties"].items()
        if not value.get("description")
    ] == []


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.json")), ids=lambda path: path.stem)
def test_a_released_report_is_valid_and_the_schema_has_all_its_keys(path):
    """A new key without a default fails here, as does a key that was dropped or changed."""
    closed = json_schema()
    del closed["anyOf"]
    closed["$ref"] = f"#/$defs/{STORED[path.stem]}"
    for definition in closed["$defs"].values():
        definition["additionalProperties"] = False

    jsonschema.Draft202012Validator(closed).validate(json.loads(path.read_text()))


def test_a_later_versions_keys_are_allowed_and_a_wrong_type_is_not():
    report = json.loads((FOLDER / "run.json").read_text())
    report["cells"][0]["added_later"] = []
    check_report(report)

    report["cells"][0]["stubbed"] = "1"
    with pytest.raises(jsonschema.ValidationError):
        check_report(report)
