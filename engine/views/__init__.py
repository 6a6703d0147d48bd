"""Plans, states, events and diagnostics as text, JSON, Markdown and HTML."""
