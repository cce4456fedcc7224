"""What the user sees. Only this package imports Rich or prompt_toolkit."""
