"""The Explore view: the sidebar, the stage and the scores."""
