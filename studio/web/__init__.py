"""Practice in the browser, and a phone as a sensor."""
