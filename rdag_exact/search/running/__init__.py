"""Run shards and users' functions: here, on other processes, and with checkpoints."""
