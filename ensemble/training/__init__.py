"""Making a bot's weights. Chatting imports none of this."""
