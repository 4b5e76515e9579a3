"""One file for each explorer. half_steps.py holds the buttons that two of them share."""
