"""What a group of reports is about, whether two groups are one case, and where a report belongs."""
