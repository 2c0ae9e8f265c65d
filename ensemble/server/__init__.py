"""A bot behind the chat completions interface of OpenAI."""
