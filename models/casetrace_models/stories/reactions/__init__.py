"""Groups what people say of a case."""
