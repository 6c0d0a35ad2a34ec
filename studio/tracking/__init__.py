"""From what a camera or tracker sees to one performer's body, hands or outline."""
