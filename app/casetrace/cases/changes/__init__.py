"""The one way in which documents change their cases, and the feed that tells of it."""
