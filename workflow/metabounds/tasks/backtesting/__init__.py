"""The error on tasks that are left out."""
