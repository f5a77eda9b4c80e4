"""The blends: a small regression from what two texts share, and miss, to the task's scale."""
