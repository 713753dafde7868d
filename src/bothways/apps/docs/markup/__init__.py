"""Markdown as GitHub, MkDocs and Docusaurus read it: parsed once, then written as HTML or as plain Markdown."""
