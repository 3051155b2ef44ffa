"""The controller's end of a worker."""
