"""The local server that CAT tools and the browser page call."""

# Long enough for the embedded model. Trados and OmegaT wait, and a tool that gives up loses nothing by it.
DEFAULT_WAIT_S = 90
