"""Air-writing, and the training of the networks that we ship."""
