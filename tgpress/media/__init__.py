"""Pictures and covers, made fit for Telegram."""
