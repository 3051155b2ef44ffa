"""Environments: recipes, published releases, building and the cache."""
