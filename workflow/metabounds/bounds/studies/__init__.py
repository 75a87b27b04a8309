"""The simulations behind the tables on the bounds."""
