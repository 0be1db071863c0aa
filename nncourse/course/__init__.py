"""The command line: copy the lessons out, run them, and build handouts."""
