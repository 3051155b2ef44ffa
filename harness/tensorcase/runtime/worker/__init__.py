"""The worker: the process that imports a framework once, and runs each job in a child."""
