"""Files as other programs write them, and as they want them."""
