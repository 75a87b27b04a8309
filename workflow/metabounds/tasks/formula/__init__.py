"""Formulas in lme4's notation. They are data: read and interpreted here, and never run."""
