"""The directions in which θ is free to move, which BIC and standard errors need."""
