"""The live engine: sensors in, cues out."""
