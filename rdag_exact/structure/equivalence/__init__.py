"""The coloured DAGs that have the same distributions."""
