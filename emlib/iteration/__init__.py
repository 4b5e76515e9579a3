"""What the loop of em.py needs for real use: a unit-free stopping rule, SQUAREM and progress."""
