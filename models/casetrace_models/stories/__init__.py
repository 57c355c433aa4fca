"""What a case is called, how far it has got, what happened, and what people say."""
