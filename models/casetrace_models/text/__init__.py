"""From raw text to words, elements and vocabularies."""
