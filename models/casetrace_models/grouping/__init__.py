"""From a corpus's texts to its clusters: neighbours, joining and confidence."""
