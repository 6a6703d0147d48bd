"""The one walk that validate, plan, apply, import and console share."""
