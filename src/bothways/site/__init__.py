"""The page surface: pages, the tool manifest, the call route and the change stream."""
