"""The extra that ranks by meaning: a sentence-embedding model, and the embeddings of this peer's documents."""
