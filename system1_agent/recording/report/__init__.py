"""One drive as one HTML page, which needs no script, no network and no other file."""

from .page import Report

__all__ = ["Report"]
