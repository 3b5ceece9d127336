"""List the models on a number of vertices, count them, and cut them into shards."""
