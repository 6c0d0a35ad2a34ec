"""From sensor rows to frames and features, causally."""
