"""Running a script as its author meant it to run, and seeing each way in which it can fail."""
