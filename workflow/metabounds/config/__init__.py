"""The config's model, with one module for each branch of the DAG. No job imports it."""
