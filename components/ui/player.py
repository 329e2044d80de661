"""The player under every animation. assets/canvas/player.mjs runs it."""

from dash import html

from meanshift_lab.components.ui.controls import attributes, native_input, options

SPEEDS = {0.25: "¼×", 0.5: "½×", 1: "1×", 2: "2×", 4: "4×"}


def timeline(name: str, label: str, *, main: bool = True, frames_per_second: float = 2.5) -> html.Div:
    """A view's `main` timeline takes the page's keys and keeps its place in the link."""

    def button(command: str, text: str, keys: str) -> html.Button:
        return html.Button(
            className=f"icon {command}", title=f"{text} ({keys})", **attributes(data_command=command, aria_label=text)
        )

    return html.Div(
        [
            button("back", "Step back", "←"),
            button("play", "Play or pause", "space"),
            button("forward", "Step forward", "→"),
            native_input(type="range", min=0, max=0, step="any", **{"aria-label": label}),
            html.Span(id=f"{name}-frame", className="frame-name"),
            html.Select(options(SPEEDS), title="Speed", **attributes(aria_label="Speed")),
        ],
        className="timeline main" if main else "timeline",
        role="group",
        **attributes(data_timeline=name, data_rate=str(frames_per_second), aria_label=f"{label}: player"),
    )
