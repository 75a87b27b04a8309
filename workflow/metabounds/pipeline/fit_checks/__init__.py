"""The checks of the code for users' tables: its forecasts, and its speed."""
