"""From a fitted model and a few rows to predictions with intervals."""
