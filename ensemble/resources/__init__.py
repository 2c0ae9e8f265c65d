"""What several parts share. Each is imported and loaded on first use, once a bot."""
