"""The reports of an export: report.html, which works offline, and result.json."""
