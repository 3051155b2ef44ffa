"""What runs in the audited program's own process. It only takes notes: the checks are made in a worker."""
