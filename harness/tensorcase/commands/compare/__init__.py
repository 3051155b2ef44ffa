"""`tensorcase compare`: where two releases, devices or frameworks part. docs/compare.md describes it."""
