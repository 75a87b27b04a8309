"""What data is worth collecting."""
