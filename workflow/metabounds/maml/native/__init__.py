"""The fused CPU kernel. docs/kernel.md derives it."""
