"""The worksheet mode: the model writes lines or prose, and the program turns them into calls."""
