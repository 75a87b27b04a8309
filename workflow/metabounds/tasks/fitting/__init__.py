"""From a table to a fitted model: the likelihood, and the search for its best optimum."""
