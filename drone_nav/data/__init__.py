"""Generated layouts, routes and instructions."""
