"""Where the model that comes with the package is."""

from pathlib import Path

NAME = "floor"


def shipped_model() -> Path:
    """Inside the package once installed, and beside it in a checkout."""
    package = Path(__file__).resolve().parents[2]
    installed = package / "models" / NAME
    return installed if installed.is_dir() else package.parent / "models" / NAME
