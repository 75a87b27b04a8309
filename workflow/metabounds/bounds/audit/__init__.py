"""Checks of each numbered statement, which can fail, and the verdicts that follow."""
