"""The page: its settings, its jobs, and one module for each view and panel."""
