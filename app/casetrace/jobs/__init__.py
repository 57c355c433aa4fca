"""Long work: a durable queue, workers, and a child process per attempt. Knows no feature."""
