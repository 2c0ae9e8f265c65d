"""What lives on disk: bot folders, corpora, transcripts, weights and the cache."""
