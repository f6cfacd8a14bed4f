import json
import re
from pathlib import Path

from cow_nav.language.parser import parse
from cow_nav.settings import Settings

DOCS = Path(__file__).parents[1] / "docs"


def settings_rows():
    return [
        f"| `{name}` | `{json.dumps(field.default)}` | {field.description} |"
        for name, field in Settings.model_fields.items()
    ]


def test_the_settings_page_is_true_to_the_code():
    lines = (DOCS / "settings.md").read_text().splitlines()
    assert [line for line in lines if line.startswith("| `")] == settings_rows()


def test_the_examples_of_descriptions_are_understood_as_shown():
    examples = re.findall(r"^\| `(.+)` \| `(.+)` \|$", (DOCS / "descriptions.md").read_text(), re.M)
    assert len(examples) > 5
    assert [(typed, str(parse(typed))) for typed, _ in examples] == examples
