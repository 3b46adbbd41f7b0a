"""`ctrace record` and its modes."""
