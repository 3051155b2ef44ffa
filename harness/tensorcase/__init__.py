"""Minimal dtype and stride reproductions, run across framework releases."""
