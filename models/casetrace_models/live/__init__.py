"""Places reports in cases as they arrive, between two runs. No network is involved."""
