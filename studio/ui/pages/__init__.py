"""One file for each page of the window. `studio.ui.shell.PAGES` lists them."""

PAGES = ("Teach", "Edit", "Learn", "Perform", "Cues", "Show", "Sensors")
