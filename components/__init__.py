"""The page.

Everything on it is a function of the settings and the uploaded file. From the bottom up: `server` runs and caches jobs,
`model` computes tables and runs from the settings, `ui` connects them to Dash and the browser, `views`, `lessons` and
`exports` are what users see, and `page` and `routes` put it together.
"""
