"""Documents: the reports and posts of a corpus."""
