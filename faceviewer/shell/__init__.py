"""The window around the workspaces: its state, its actions, its background jobs and its look."""
