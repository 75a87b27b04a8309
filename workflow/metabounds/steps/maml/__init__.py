"""The steps behind Figure 4 and the studies around it."""
