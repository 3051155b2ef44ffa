"""The engine: it executes a program, judges it by the rules, and writes its script."""
