"""Import tasks from Todoist, todo.txt and our own export.

A reader for each format adds `Draft`s to a `Batch`. Nothing is stored until the whole file has been read.
"""
