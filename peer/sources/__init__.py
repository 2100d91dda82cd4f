"""Sources of evidence about relevance, and the stages that rank by them."""
