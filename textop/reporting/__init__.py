"""The report: every analysis of a table on one page."""
