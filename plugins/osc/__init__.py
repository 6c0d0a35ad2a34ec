"""Open Sound Control over UDP: a sensor that takes numbers, and an output that sends cues."""
