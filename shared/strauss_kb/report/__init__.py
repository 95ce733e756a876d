"""A base as one HTML page: what it shows, how bodies are rendered, and the page itself."""
