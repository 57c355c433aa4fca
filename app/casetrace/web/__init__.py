"""The HTTP machinery that the routes of all features share."""
