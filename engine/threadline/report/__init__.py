"""The review view: source and target side by side, and why each segment was translated as it was."""

from threadline.report.html import report_html, write_report

__all__ = ["report_html", "write_report"]
