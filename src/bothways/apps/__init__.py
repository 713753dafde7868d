"""The apps that ship with Bothways. They use the public API alone."""
