"""The word-joiner message, the Bot API client and the record of what was sent."""
