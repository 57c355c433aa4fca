"""Imports: the jobs that read an uploaded file into a corpus or a pair set."""
