"""The panels under the stage. Each is named in `settings.PANELS` and has `layout()` and `FEEDS`."""
