"""What is read from each document alone, what a corpus adds to that, and the terms that result."""
