"""The speech-act tagger of Joty and Hoque (2016)."""
