"""What reaches across features: posting, starting and finishing a run, deleting, and upkeep."""
