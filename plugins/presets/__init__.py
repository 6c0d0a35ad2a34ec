"""Guided set-ups for show software, which know its ports and addresses."""
