"""The hierarchical linear model of Section 5."""
