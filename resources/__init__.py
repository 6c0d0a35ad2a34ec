"""Icons, themes and the demo show, installed as `studio_resources`."""
