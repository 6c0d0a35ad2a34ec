"""What every front end calls: projects, edits with undo, and jobs."""
