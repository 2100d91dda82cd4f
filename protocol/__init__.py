"""What nodes say to each other, and how they know each other."""
