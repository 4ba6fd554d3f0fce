"""The manual says what the code does."""

import re
from pathlib import Path

import pytest
import yaml

from system1_agent.arbitration.rules import RULES, Effect
from system1_agent.settings import Settings
from system1_agent.settings.reference import reference

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *ROOT.glob("models/**/*.md")]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def test_the_settings_page_is_up_to_date():
    assert (ROOT / "docs/settings.md").read_text() == reference()


def test_the_table_of_rules_is_the_codes():
    section = (ROOT / "docs/rules.md").read_text().split("## The rules")[1].split("###")[0]
    rows = [line.split("|")[1:-1] for line in section.splitlines() if line.startswith("| `")]
    assert [
        (name.strip(" `"), "always" in effect, "suspended" in override, bool(case.strip()))
        for name, _, effect, override, case in rows
    ] == [(r.name, r.effect is Effect.HALT, r.overridable, bool(r.case)) for r in RULES]


def test_the_examples_work():
    settings = Settings.from_dict(
        yaml.safe_load(blocks("README.md", "yaml")[0])["/**"]["ros__parameters"]
    )
    rules = yaml.safe_load(blocks("docs/rules.md", "yaml")[0])
    assert len(Settings.from_dict({**settings.to_dict(), **rules}).rules) == 4
    exec(blocks("docs/interfaces.md", "python")[-1])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
