"""The contracts for sensor, output and model plugins."""
