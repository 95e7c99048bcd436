"""A web page that flies a simulator."""
