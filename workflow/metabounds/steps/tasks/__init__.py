"""The steps on a user's own table, and the checks of that code."""
