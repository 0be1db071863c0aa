"""Things to learn from: the digits, small 2-D sets, the course's own files, and tables."""
