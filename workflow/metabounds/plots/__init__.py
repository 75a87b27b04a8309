"""Tables in, figures out. Each module has one `draw`."""
