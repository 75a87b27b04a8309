"""The least worst-case risk over related tasks, for any designs. docs/minimax.md has the proofs."""
