"""Input checks and file handling, which the math leans on and the lessons never show."""
