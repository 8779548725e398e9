"""The local server that CAT tools and the browser page call."""
