"""The app's tools, views and routes. They translate, and leave the work to the modules above."""
