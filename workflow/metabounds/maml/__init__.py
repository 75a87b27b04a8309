"""MAML on sinusoids: tasks, one training loop, and three engines."""
