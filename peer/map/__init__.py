"""The search map: the paths that searches took, where people had to jump, and where to go next."""
