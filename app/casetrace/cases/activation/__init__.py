"""Rebuilds a whole corpus's cases: from a run, or after its texts were read again."""
