"""What an operator watches: the health checks, the log of requests and the metrics."""
