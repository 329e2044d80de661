"""What the stage draws besides the points: the `landscape` under them, the rivals' `centres`, and a `picture`."""
