"""The `gesture-studio` command: thin calls into `studio.app`."""
