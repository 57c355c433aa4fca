"""Users' corrections, and taking them back."""
