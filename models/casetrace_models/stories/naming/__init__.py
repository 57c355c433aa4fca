"""The parts of `short_names`: what reports say, and the ways to make a name of it."""
