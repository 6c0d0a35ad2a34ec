"""Pictures of movement: figures, traces, video, the timeline and charts."""
