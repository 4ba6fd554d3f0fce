"""One drive as one HTML page, which needs no script, no network and no other file."""

from .page import ReportPage

__all__ = ["ReportPage"]
