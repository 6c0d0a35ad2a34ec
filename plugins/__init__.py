"""The built-in sensors and outputs, installed as `studio_plugins` and found by entry point."""
