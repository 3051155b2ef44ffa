"""The known findings: their ids, the files that store them, and the migration of older files."""
