"""A benchmark's table: as Markdown, and as the file that the proving ground's report shows."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def markdown(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    head, *body = (f"| {' | '.join(row)} |" for row in (columns, *rows))
    return "\n".join([head, "|---" * len(columns) + "|", *body])


def write_table(
    file: Path,
    title: str,
    note: str,
    columns: Sequence[str],
    rows: Sequence[Sequence[str]],
    pictures: Mapping[str, Path] | None = None,
) -> None:
    shown = {caption: str(path.resolve()) for caption, path in (pictures or {}).items()}
    table = {"title": title, "note": note, "columns": columns, "rows": rows, "pictures": shown}
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(table, indent=1), encoding="utf-8")
