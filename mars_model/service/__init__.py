"""Live rooms over HTTP, for bots in any language. See docs/serve.md."""
