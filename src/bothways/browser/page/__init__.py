"""Finding a page's tools, and running a call in it."""
