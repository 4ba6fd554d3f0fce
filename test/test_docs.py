"""The manual says what the code does."""

import asyncio
import re
import shlex

import pytest
import yaml
from support.manual import PAGES, ROOT, blocks

from system1_agent.arbitration.safety.rules import RULES, Effect
from system1_agent.cli.main import COMMANDS, main, make_parser
from system1_agent.deliberation.missions.tool import load_tools
from system1_agent.settings import Settings
from system1_agent.settings.robot_file import unwrap
from tools.settings_reference import reference

SUBJECTS = [
    file.stem.replace("_", " ") for file in sorted(ROOT.glob("system1_agent/cli/[et]*_*.py"))
]


def test_the_settings_page_is_up_to_date():
    assert (ROOT / "docs/reference/settings.md").read_text() == reference()


def test_the_table_of_rules_is_the_codes():
    section = (
        (ROOT / "docs/reference/rules.md").read_text().split("## The rules")[1].split("###")[0]
    )
    rows = [line.split("|")[1:-1] for line in section.splitlines() if line.startswith("| `")]
    assert [
        (name.strip(" `"), "always" in effect, "suspended" in override, bool(case.strip()))
        for name, _, effect, override, case in rows
    ] == [(r.name, r.effect is Effect.HALT, r.overridable, bool(r.case)) for r in RULES]


def test_the_python_example_runs():
    exec(blocks("docs/reference/interfaces.md", "python")[-1])


def test_every_piece_of_a_robot_file_fits_into_the_readmes():
    robot = unwrap(yaml.safe_load(blocks("README.md", "yaml")[0]))
    pieces = [unwrap(yaml.safe_load(text)) for page in PAGES for text in blocks(page, "yaml")]
    pieces = [piece for piece in pieces if set(piece) & set(Settings.from_dict(robot).to_dict())]
    assert len(pieces) >= 8
    for piece in pieces:
        Settings.from_dict(
            {**robot, **piece, "sensors": robot["sensors"] | piece.get("sensors", {})}
        )


def commands_in(text):
    lines = re.findall(
        r"^(?:examples?:|\$)? *(?:\./run )?system1 ((?:.*\\\n)*.*)", text, re.MULTILINE
    )
    return [
        shlex.split(re.split(r" [>|] ", line.replace("\\\n", ""))[0], comments=True)
        for line in lines
    ]


def test_every_command_in_the_manual_is_understood():
    commands = [c for page in PAGES for text in blocks(page, "sh") for c in commands_in(text)]
    assert {words[0] for words in commands} == set(COMMANDS)
    for words in commands:
        make_parser().parse_args(words)


@pytest.mark.parametrize("command", [*COMMANDS, *SUBJECTS])
def test_every_commands_help_has_an_example_that_is_understood(command, capsys):
    with pytest.raises(SystemExit):
        main([*command.split(), "--help"])
    examples = commands_in(capsys.readouterr().out)
    assert examples
    for words in examples:
        make_parser().parse_args(words)


def test_the_tool_example_runs(tmp_path, monkeypatch):
    (tmp_path / "my_package.py").write_text(blocks("docs/how-to/extending.md", "python")[1])
    group, entry = blocks("docs/how-to/extending.md", "toml")[0].replace('"', "").splitlines()
    (tmp_path / "mine-1.dist-info").mkdir()
    (tmp_path / "mine-1.dist-info/METADATA").write_text("Name: mine\nVersion: 1\n")
    entry_points = f"{group.replace('project.entry-points.', '')}\n{entry}\n"
    (tmp_path / "mine-1.dist-info/entry_points.txt").write_text(entry_points)
    monkeypatch.syspath_prepend(tmp_path)
    tools, faults = load_tools(["horn"])
    assert not faults
    assert asyncio.run(tools["horn"].call({"times": 2})) == "sounded"


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\((docs/[\w/-]+\.md)\)", (ROOT / "README.md").read_text()))
    assert listed == {str(page.relative_to(ROOT)) for page in ROOT.glob("docs/**/*.md")}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
